// Command keeper is the Lambda function that keeps results and leaderboards up to date.
package main

import (
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tula-eval/tula/shared/handler"
)

func main() {
	lambda.Start(handler.Keeper(os.Getenv))
}
