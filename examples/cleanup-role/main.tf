# The role for `cleanup_role_arn`. Keep it in a stack that outlives the others, one for each account.
#
# It can delete only functions that carry a deletion mark, so one that was revived is safe from it.

data "aws_caller_identity" "current" {}

resource "aws_iam_role" "cleanup" {
  name = "awsedge-cleanup"

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "scheduler.amazonaws.com" }
      Condition = { StringEquals = { "aws:SourceAccount" = data.aws_caller_identity.current.account_id } }
    }]
  })
}

resource "aws_iam_role_policy" "cleanup" {
  name = "delete-marked-functions"
  role = aws_iam_role.cleanup.name

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "lambda:DeleteFunction"
      Resource  = "arn:aws:lambda:us-east-1:${data.aws_caller_identity.current.account_id}:function:*"
      Condition = { Null = { "aws:ResourceTag/awsedge:delete" = "false" } }
    }]
  })
}

output "cleanup_role_arn" {
  value = aws_iam_role.cleanup.arn
}
