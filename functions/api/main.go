// Command api is the Lambda function that serves the HTTP API.
package main

import (
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tula-eval/tula/shared/handler"
)

func main() {
	lambda.Start(handler.API(os.Getenv))
}
