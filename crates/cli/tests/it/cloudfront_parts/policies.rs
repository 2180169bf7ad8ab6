//! The types that are one configuration with an ETag.

use awsedge_rig::Cloud;

use super::{FIRST_KEY, USE_CACHE_POLICY, cache_policy, held};
use crate::configs::{SITE, site_with};

#[test]
fn a_public_key_is_the_same_however_it_was_saved() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = |comment: &str| {
        format!(
            "resource \"aws_cloudfront_public_key\" \"k\" {{\n encoded_key = file(\"key.pem\")\n comment = \"{comment}\"\n}}"
        )
    };
    stack.write(
        "key.pem",
        format!("\u{feff}{}", FIRST_KEY.replace('\n', "\r\n")),
    );
    stack.apply(&config("one"));
    for saved in [
        FIRST_KEY,
        FIRST_KEY.trim_end(),
        &FIRST_KEY.replace('\n', " \n  "),
    ] {
        stack.write("key.pem", saved);
        stack.assert_settled();
    }
    let before = held(&cloud);
    stack.apply(&config("two"));
    assert_eq!(held(&cloud), before);
}

#[test]
fn a_policy_that_is_looked_up_during_the_apply_has_an_id() {
    let lookup = r#"
data "aws_cloudfront_cache_policy" "short" {
  name       = "short"
  depends_on = [aws_cloudfront_cache_policy.short]
}"#;
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let site = site_with(&USE_CACHE_POLICY.replace("= ", "= data."), "");
    stack.apply(&(cache_policy("") + lookup + &site));
    assert_eq!(
        stack.state(SITE)["default_cache_behavior"][0]["cache_policy_id"],
        stack.attribute("aws_cloudfront_cache_policy.short.id")
    );
    stack.assert_no_changes();
}

#[test]
fn a_create_whose_reply_is_lost_makes_one_object() {
    let nameless = r#"
resource "aws_cloudfront_origin_access_identity" "reader" {}

resource "aws_cloudfront_field_level_encryption_config" "forms" {
  content_type_profile_config {
    forward_when_content_type_is_unknown = true
    content_type_profiles {
      items {
        content_type = "application/x-www-form-urlencoded"
        format       = "URLEncoded"
      }
    }
  }
  query_arg_profile_config { forward_when_query_arg_profile_is_unknown = true }
}"#;
    let cloud = Cloud::start();
    cloud.stack().apply(nameless);
    for created in [
        "CachePolicy",
        "CloudFrontOriginAccessIdentity",
        "FieldLevelEncryptionConfig",
    ] {
        cloud.inject(&format!(
            "kind=drop_after&operation=Create{created}&count=1"
        ));
    }
    let stack = cloud.stack();
    stack.apply(&(cache_policy("") + nameless));
    assert_eq!(held(&cloud).len(), 5);
    stack.destroy();
    assert_eq!(held(&cloud).len(), 2);
}

#[test]
fn a_create_never_takes_an_unmarked_namesake() {
    let cloud = Cloud::start();
    let theirs = cloud.stack();
    theirs.apply(&cache_policy(""));
    let refused = cloud.stack().apply_fails(&cache_policy("min_ttl = 9"));
    refused.says(&theirs.attribute("aws_cloudfront_cache_policy.short.id"));
    theirs.assert_settled();
}
