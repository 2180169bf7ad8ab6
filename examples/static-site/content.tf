# The pages. These two types are awsedge's own.

resource "aws_s3_folder" "pages" {
  bucket  = aws_s3_bucket.site.id
  source  = "${path.module}/public"
  exclude = ["**/.DS_Store"]

  # Browsers ask each time, and CloudFront keeps a page until it is invalidated.
  rule {
    glob          = "**"
    cache_control = "max-age=0, s-maxage=86400"
  }
}

resource "aws_cloudfront_invalidation" "pages" {
  distribution_id = aws_cloudfront_distribution.site.id
  paths           = ["/*"]
  triggers        = { pages = aws_s3_folder.pages.content_hash }
}
