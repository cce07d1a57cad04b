// Command portal is the Lambda function that serves the teams of a shared task.
package main

import (
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tula-eval/tula/shared/handler"
)

func main() {
	lambda.Start(handler.Portal(os.Getenv))
}
