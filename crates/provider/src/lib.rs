//! Terraform resources for AWS Lambda and CloudFront.
