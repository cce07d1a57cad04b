// Command ocr is the Lambda function that scores optical character recognition.
package main

import (
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tula-eval/tula/shared/handler"
)

func main() {
	lambda.Start(handler.OCR(os.Getenv))
}
