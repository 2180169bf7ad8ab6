//! One CLI configuration that says all that the user's files say, and overrides `hashicorp/aws`.

use std::path::PathBuf;

use anyhow::Result;

use crate::folder::Post;
use crate::hcl::{Body, Item, Value};
use crate::lock;

/// A CLI carries on past a broken file. It would then ignore the override, so here that is an error.
pub fn read(files: &[PathBuf]) -> Result<Body> {
    let mut settings = Body::default();
    for file in files {
        settings.0.extend(Body::read(file)?.0);
    }
    Ok(settings)
}

pub fn with_overrides(settings: Body, posts: &[Post]) -> Body {
    let (installations, mut merged): (Vec<_>, Vec<_>) = settings
        .0
        .into_iter()
        .partition(|item| item.is(INSTALLATION));
    // The CLIs heed only the first such block.
    let mut methods = match installations.into_iter().next().map(|item| item.value) {
        Some(Value::Object(methods)) => methods.0,
        _ => vec![block("direct", Vec::new())],
    };
    let entries = posts.iter().map(|post| {
        Item::new(
            &lock::address(&post.host),
            Value::text(&post.folder.to_string_lossy()),
        )
    });
    // Overrides must lead the methods, and among them the last one wins.
    methods.push(block(OVERRIDES, entries.collect()));
    methods.sort_by_key(|method| !method.is(OVERRIDES));
    merged.push(block(INSTALLATION, methods));
    Body(merged)
}

const INSTALLATION: &str = "provider_installation";
const OVERRIDES: &str = "dev_overrides";

fn block(name: &str, items: Vec<Item>) -> Item {
    Item::new(name, Value::Object(Body(items)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(settings: &str) -> String {
        let post = Post {
            host: "registry.terraform.io".to_owned(),
            folder: r"C:\a b".into(),
        };
        let merged = with_overrides(Body::parse(settings).unwrap(), &[post]);
        merged.to_string().replace('\n', " ")
    }

    const OURS: &str = r#""dev_overrides" { "registry.terraform.io/hashicorp/aws" = "C:\\a b" }"#;

    #[test]
    fn the_override_follows_the_users_own_and_leads_the_methods() {
        assert_eq!(
            merged(r#"provider_installation { dev_overrides { "a/b" = "/c" } direct {} } x = 1"#),
            format!(
                r#"x = 1 "provider_installation" {{ dev_overrides {{ "a/b" = "/c" }} {OURS} direct {{ }} }} "#
            )
        );
    }

    #[test]
    fn a_block_in_a_comment_is_no_block() {
        assert_eq!(
            merged("# provider_installation {}"),
            format!(r#""provider_installation" {{ {OURS} "direct" {{ }} }} "#)
        );
    }
}
