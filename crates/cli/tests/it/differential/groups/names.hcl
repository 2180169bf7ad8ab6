# Zones, records and certificates. The official provider sleeps for each change, so no record depends on another.

#! unread aws_route53_zone force_destroy
#! unread aws_route53_record allow_overwrite
#! unread aws_acm_certificate.mailed validation_option
#! unread aws_acm_certificate.private early_renewal_duration
#! unread aws_acm_certificate.imported private_key certificate_body certificate_chain
#! import aws_acm_certificate_validation {certificate_arn}
#! unread aws_acm_certificate_validation validation_record_fqdns
#! no-generate aws_acm_certificate.imported -- AWS does not give its key back

resource "aws_route53_zone" "main" {
  name          = "Example.com."
  comment       = "The site" # full
  comment       = "<The> & site" # changed
  force_destroy = true # full
  tags          = { Team = "web", Old = "1" } # full
  tags          = { Team = "edge" } # changed
}

resource "aws_route53_zone" "shared" {
  name                        = "example.net"
  delegation_set_id           = "N1PA6795SAMPLE" # full changed
  enable_accelerated_recovery = true # full
  enable_accelerated_recovery = false # changed
}

resource "aws_route53_zone" "inner" {
  name = "example.internal"
  vpc {
    vpc_id = "vpc-11111111"
  }
  vpc { # full
    vpc_id     = "vpc-22222222"
    vpc_region = "eu-west-1"
  }
}

resource "aws_route53_record" "www" {
  zone_id = aws_route53_zone.main.zone_id
  name    = "WWW.example.com."
  type    = "CNAME" # min
  type    = "A" # full changed
  ttl     = 300 # min
  records = ["old.example.net"] # min
  alias { # full changed
    name                   = "D111111abcdef8.cloudfront.net." # full
    name                   = "app-1.us-east-1.elb.amazonaws.com" # changed
    zone_id                = "Z2FDTNDATAQYW2" # full
    zone_id                = "Z35SXDOTRQ7X7K" # changed
    evaluate_target_health = false # full
    evaluate_target_health = true # changed
  }
}

resource "aws_route53_record" "text" {
  zone_id         = aws_route53_zone.main.zone_id
  name            = "*"
  type            = "TXT"
  ttl             = 60 # min full
  ttl             = 120 # changed
  records         = ["v=spf1 -all"] # min
  records         = ["v=spf1 -all", "<One> & \"\"two"] # full changed
  allow_overwrite = true # full
}

resource "aws_route53_record" "weighted" { # full changed
  zone_id         = aws_route53_zone.main.zone_id
  name            = "weighted"
  type            = "A"
  ttl             = 60
  records         = ["192.0.2.1", "192.0.2.2"]
  set_identifier  = "blue_1" # full
  set_identifier  = "green" # changed
  health_check_id = "abcdef11-2222-3333-4444-555555fedcba" # full
  weighted_routing_policy {
    weight = 0 # full
    weight = 10 # changed
  }
}

resource "aws_route53_record" "failover" { # full changed
  zone_id        = aws_route53_zone.main.zone_id
  name           = "failover"
  type           = "AAAA"
  ttl            = 60
  records        = ["2001:db8::1"]
  set_identifier = "one"
  failover_routing_policy {
    type = "SECONDARY" # full
    type = "PRIMARY" # changed
  }
}

resource "aws_route53_record" "place" { # full changed
  zone_id        = aws_route53_zone.main.zone_id
  name           = "place"
  type           = "A"
  ttl            = 60
  records        = ["192.0.2.1"]
  set_identifier = "one"
  geolocation_routing_policy {
    continent   = "EU" # full
    country     = "US" # changed
    subdivision = "CA" # changed
  }
}

resource "aws_route53_record" "near" { # full changed
  zone_id        = aws_route53_zone.main.zone_id
  name           = "near"
  type           = "A"
  ttl            = 60
  records        = ["192.0.2.1"]
  set_identifier = "one"
  geoproximity_routing_policy {
    bias             = -10 # full
    local_zone_group = "us-east-1-bue-1" # changed
    coordinates { # full
      latitude  = "49.22"
      longitude = "-74.01"
    }
  }
}

resource "aws_route53_record" "quick" { # full changed
  zone_id        = aws_route53_zone.main.zone_id
  name           = "quick"
  type           = "A"
  ttl            = 60
  records        = ["192.0.2.1"]
  set_identifier = "latency" # full
  set_identifier = "proximity" # changed
  latency_routing_policy { # full
    region = "eu-west-1"
  }
  geoproximity_routing_policy { # changed
    aws_region = "eu-west-1"
  }
}

resource "aws_route53_record" "some" { # full changed
  zone_id                          = aws_route53_zone.main.zone_id
  name                             = "some"
  type                             = "A"
  ttl                              = 60
  records                          = ["192.0.2.1"]
  set_identifier                   = "office" # full
  set_identifier                   = "any" # changed
  multivalue_answer_routing_policy = true # changed
  cidr_routing_policy { # full
    collection_id = "c8c02a84-aaaa-bbbb-e0d2-d833a2f80106"
    location_name = "office"
  }
}

data "aws_route53_zone" "by_id" {
  zone_id                     = aws_route53_zone.shared.zone_id
  enable_accelerated_recovery = false # changed
}

data "aws_route53_zone" "by_vpc" {
  name         = "${aws_route53_zone.inner.name}."
  private_zone = true # full
  vpc_id       = "vpc-11111111"
  tags         = {} # full
  depends_on   = [aws_route53_zone.inner]
}

resource "aws_acm_certificate" "site" {
  domain_name               = "example.com"
  subject_alternative_names = ["*.example.com"]
  validation_method         = "DNS"
  tags                      = { Team = "web", Old = "1" } # full
  tags                      = { Team = "edge" } # changed
}

resource "aws_route53_record" "proof" {
  zone_id = aws_route53_zone.main.zone_id
  name    = tolist(aws_acm_certificate.site.domain_validation_options)[0].resource_record_name
  type    = "CNAME"
  ttl     = 60
  records = [tolist(aws_acm_certificate.site.domain_validation_options)[0].resource_record_value]
}

resource "aws_acm_certificate_validation" "site" {
  certificate_arn         = aws_acm_certificate.site.arn
  validation_record_fqdns = [aws_route53_record.proof.fqdn] # min full
}

resource "aws_acm_certificate" "mailed" { # full changed
  domain_name       = "shop.example.org"
  validation_method = "EMAIL"
  key_algorithm     = "EC_prime256v1" # full
  key_algorithm     = "EC_secp384r1" # changed
  validation_option {
    domain_name       = "shop.example.org"
    validation_domain = "example.org"
  }
  options {
    certificate_transparency_logging_preference = "ENABLED"
    export                                      = "ENABLED" # full
    export                                      = "DISABLED" # changed
  }
}

resource "aws_acm_certificate" "private" { # full changed
  domain_name               = "inner.example.internal"
  certificate_authority_arn = "arn:aws:acm-pca:us-east-1:123456789012:certificate-authority/11111111-2222-3333-4444-555555555555"
  early_renewal_duration    = "P30D" # full
  early_renewal_duration    = "48h" # changed
}

resource "aws_acm_certificate" "imported" { # full changed
  private_key       = $KEY_1 # full
  private_key       = $KEY_2 # changed
  certificate_body  = $BODY_1 # full
  certificate_body  = $BODY_2 # changed
  certificate_chain = $CHAIN_1 # full
  certificate_chain = $CHAIN_2 # changed
}

data "aws_acm_certificate" "site" { # full changed
  domain      = "example.com"
  key_types   = ["RSA_2048"] # full
  most_recent = true # full
  statuses    = ["ISSUED"] # full
  types       = ["AMAZON_ISSUED"] # full
  tags        = { Team = "edge" } # changed
  depends_on  = [aws_acm_certificate_validation.site]
}
