# Zones and records. The official provider sleeps for each change, so no record depends on another.

#! unread aws_route53_zone force_destroy
#! unread aws_route53_record allow_overwrite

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
