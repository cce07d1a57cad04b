// Command asr is the Lambda function that scores speech recognition.
package main

import (
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tula-eval/tula/shared/handler"
)

func main() {
	lambda.Start(handler.ASR(os.Getenv))
}
