//! A key value store that is renamed, or comes back.

use awsedge_rig::{Cloud, watching};

use crate::configs::{DOMAIN, HEADERS_ASSOCIATION, site};

/// A site that needs the last of its store's keys.
fn config(name: &str, keys: usize) -> String {
    let resources = format!(
        r#"
resource "aws_cloudfront_key_value_store" "s" {{ name = "{name}" }}
resource "aws_cloudfrontkeyvaluestore_key" "k" {{
  count               = {keys}
  key_value_store_arn = aws_cloudfront_key_value_store.s.arn
  key                 = "k${{count.index}}"
  value               = "one"
}}
resource "aws_cloudfront_function" "headers" {{
  name                         = "headers"
  runtime                      = "cloudfront-js-2.0"
  key_value_store_associations = [aws_cloudfront_key_value_store.s.arn]
  code                         = <<-JS
    import cf from 'cloudfront';
    async function handler(e) {{ await cf.kvs().get('k0'); await cf.kvs().get('k{last}'); return e.response; }}
  JS
}}
"#,
        last = keys - 1
    );
    resources + &site(HEADERS_ASSOCIATION)
}

#[test]
fn viewers_see_no_error_while_a_store_is_renamed_and_a_failed_rename_is_undone() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&config("first", 25));
    let domain = stack.attribute(DOMAIN);
    let renames = || {
        stack.write("main.tf", config("second", 25));
        stack.run(&["plan", "-out=saved"]).ok();
        stack.run(&["apply", "saved"]).ok();
        cloud.inject("kind=deny&operation=UpdateFunction");
        stack.apply_fails(&config("third", 25));
        cloud
            .stack()
            .apply_fails(r#"resource "aws_cloudfront_key_value_store" "s" { name = "second" }"#)
            .says("would change what viewers get");
        stack.apply(&config("second", 25));
    };
    let mut statuses = watching(|| cloud.view(&domain).status, renames);
    statuses.dedup();
    assert_eq!(statuses, [200]);
    cloud.sweep().says("Nothing is marked");
    stack.assert_no_changes();
}

#[test]
fn a_revived_store_has_no_old_keys() {
    let cloud = Cloud::start();
    let (first, reader, second) = (cloud.stack(), cloud.stack(), cloud.stack());
    let whole = config("routes", 2);
    let (store, rest) =
        whole.split_at(whole.find(r#"resource "aws_cloudfront_function""#).unwrap());
    first.apply(store);
    let arn = first.attribute("aws_cloudfront_key_value_store.s.arn");
    let function = rest.replace(&site(HEADERS_ASSOCIATION), "");
    reader.apply(&function.replace("aws_cloudfront_key_value_store.s.arn", &format!("{arn:?}")));
    first.destroy().says("will be deleted later");
    assert!(cloud.objects()[&arn].to_string().contains("k1"));

    second.apply(r#"resource "aws_cloudfront_key_value_store" "s" { name = "routes" }"#);
    assert!(!cloud.objects()[&arn].to_string().contains("k1"));
}
