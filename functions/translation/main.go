// Command translation is the Lambda function that scores translation.
package main

import (
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tula-eval/tula/shared/handler"
)

func main() {
	lambda.Start(handler.Translation(os.Getenv))
}
