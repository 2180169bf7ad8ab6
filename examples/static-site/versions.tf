terraform {
  required_providers {
    aws = { source = "terraform.local/awsedge/awsedge" }
  }
}

provider "aws" {
  region = "us-east-1"
}
