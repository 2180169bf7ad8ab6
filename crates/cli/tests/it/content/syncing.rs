//! What a folder uploads, and when.

use std::fs;
use std::os::unix::fs::symlink;

use super::{FOLDER, folder, get, keys, put, site, take_writes};

#[test]
fn only_what_changed_goes_up_with_pages_after_assets_and_deletes_last() {
    let odd = ["a b+c#d%20.txt", "日本/é?.css", "x/[id]&.js", "back\\slash"];
    let stack = site(
        &[
            &odd[..],
            &["index.html", "old.css", "app.js.map", "drafts/a/b"],
        ]
        .concat(),
    );
    let large = "0123456789\r\n".repeat(100_000);
    stack.write("public/video.bin", &large);
    stack.write("public/empty", "");
    let config = |seconds: u32| {
        folder(&format!(
            r#"prefix = "my docs+"
            exclude = ["**/*.map", "drafts/**"]
            rule {{
              glob          = "x/*"
              cache_control = "max-age={seconds}"
            }}
            rule {{
              glob          = "**/*.{{js,html}}"
              cache_control = "no-cache"
            }}
            rule {{
              glob         = "x/*"
              content_type = "text/x-special"
            }}"#
        ))
    };
    (stack.cloud()).inject("kind=drop_after&operation=PutObject&path=video&count=1");
    stack
        .apply(&config(1))
        .says("sync 1: 8 added (a b+c#d%20.txt, back");
    let get = |name: &str| get(&stack, &format!("my docs+/{name}"));
    let headers =
        |name| ["content-type", "cache-control"].map(|it| get(name).header(it).to_owned());
    assert_eq!(keys(&stack).len(), 8);
    assert_eq!(odd.map(|name| get(name).body), odd);
    assert!(get("video.bin").body == large);
    assert_eq!(
        headers("index.html"),
        ["text/html; charset=utf-8", "no-cache"]
    );
    assert_eq!(headers("x/[id]&.js"), ["text/x-special", "max-age=1"]);
    assert_eq!(headers("empty"), ["application/octet-stream", ""]);
    stack.assert_settled();

    let hash = stack.state(FOLDER)["content_hash"].clone();
    stack.write("public/index.html", "two");
    stack.write("public/z.css", "new");
    stack.remove("public/old.css");
    take_writes(&stack);
    (stack.cloud()).inject("kind=throttle&operation=PutObject&path=z.css&count=3");
    (stack.apply(&config(1))).says("1 added (z.css), 1 changed (index.html), 1 removed (old.css)");
    let mut writes = take_writes(&stack);
    writes.dedup();
    let expected = [
        "PutObject z.css",
        "PutObject index.html",
        "DeleteObject old.css",
    ];
    assert_eq!(writes, expected.map(|it| it.replace(' ', " my docs+/")));
    assert_ne!(stack.state(FOLDER)["content_hash"], hash);

    stack.apply(&config(2));
    assert_eq!(take_writes(&stack), ["PutObject my docs+/x/[id]&.js"]);
    assert_eq!(headers("x/[id]&.js")[1], "max-age=2");

    fs::rename(stack.folder().join("public"), stack.folder().join("moved")).unwrap();
    stack.apply(&config(2).replace("\"public\"", "\"./moved/\""));
    assert_eq!(take_writes(&stack), [""; 0]);
    stack.assert_settled();
}

#[test]
fn an_edit_of_content_or_headers_is_drift_under_kms_too() {
    let stack = site(&["deleted", "edited", "retyped", "same"]);
    let kms = "<ServerSideEncryptionConfiguration><Rule><ApplyServerSideEncryptionByDefault>\
        <SSEAlgorithm>aws:kms</SSEAlgorithm></ApplyServerSideEncryptionByDefault></Rule>\
        </ServerSideEncryptionConfiguration>";
    let cloud = stack.cloud();
    cloud.call("s3", "PUT", "/site?encryption", kms).ok();
    stack.apply(&folder(""));
    let retyped = get(&stack, "retyped");
    assert_eq!(retyped.header("x-amz-server-side-encryption"), "aws:kms");
    stack.assert_settled();

    cloud.advance(2);
    put(&stack, "edited", "EDITED");
    let owner = "x-amz-meta-awsedge-folder";
    let headers = [(owner, retyped.header(owner)), ("content-type", "a/b")];
    (cloud.call_with("s3", "PUT", "/site/retyped", &headers, "retyped")).ok();
    cloud.call("s3", "DELETE", "/site/deleted", "").ok();
    assert_eq!(stack.planned(&[]).drift(), [format!("update {FOLDER}")]);
    take_writes(&stack);
    (stack.apply_again()).says("3 changed (deleted, edited, retyped)");
    assert_eq!(take_writes(&stack).len(), 3);
    assert_eq!(get(&stack, "edited").body, "edited");
    stack.assert_settled();
}

#[test]
fn a_source_that_is_wrong_changes_nothing_and_never_blocks_a_destroy() {
    let stack = site(&["real/page.html"]);
    let public = stack.folder().join("public");
    symlink("real", public.join("alias")).unwrap();
    symlink("../versions.tf", public.join("outside")).unwrap();
    symlink("nowhere", public.join("broken")).unwrap();
    let without = |globs: &str| folder(&format!("exclude = [{globs}]"));
    (stack.plan_fails(&without(r#""broken""#))).says("outside: it is a link that leaves");
    stack.plan_fails(&without(r#""outside""#)).says("broken");
    stack
        .plan_fails(&without(r#""a**""#))
        .says("must be a glob");
    let config = without(r#""outside", "broken""#);
    stack.apply(&config);
    let both = ["alias/page.html", "real/page.html"];
    assert_eq!(keys(&stack), both);

    stack.write("public/a\nb", "");
    stack.apply_fails(&config).says("control character");
    stack.apply_fails(&without(r#""**""#)).says("holds no file");
    fs::remove_dir_all(&public).unwrap();
    stack.apply_fails(&config).says("The source has no files");
    assert_eq!(keys(&stack), both);
    stack.destroy();
    assert_eq!(keys(&stack), [""; 0]);
}

#[test]
fn an_apply_uploads_the_files_that_were_planned_or_that_it_builds() {
    let stack = site(&["index.html"]);
    stack.write("main.tf", folder(""));
    stack.planned(&[]);
    stack.write("public/index.html", "later");
    let late = stack.run(&["apply", "plan.bin"]).failed();
    late.says("The files changed after the plan");

    let build = |release: &str| {
        format!(
            r#"resource "terraform_data" "build" {{
              input            = {{ source = "public", bucket = "site" }}
              triggers_replace = "{release}"
              provisioner "local-exec" {{ command = "printf {release} > public/index.html" }}
            }}
            "#
        )
    };
    let unaware = build("one") + &folder("depends_on = [terraform_data.build]");
    let refused = stack.apply_fails(&unaware);
    refused
        .says("take source from")
        .never_says("bug in the provider");
    assert_eq!(keys(&stack), [""; 0]);

    let source = folder("").replace("\"public\"", "terraform_data.build.output.source");
    let both = source.replace("\"site\"", "terraform_data.build.output.bucket");
    for (release, config) in [("two", &both), ("three", &source)] {
        stack.apply(&(build(release) + config));
        assert_eq!(get(&stack, "index.html").body, release);
    }
    stack.assert_no_changes();
}

#[test]
fn a_refresh_skips_the_objects_of_others() {
    let stack = site(&["index.html", "z.css"]);
    for number in 0..2100 {
        put(&stack, &format!("uploads/{number}"), "");
    }
    stack.apply(&folder(""));
    stack.cloud().clear_calls();
    stack.assert_no_changes();
    let calls = stack.cloud().calls();
    assert_eq!(calls.iter().filter(|it| it.service == "s3").count(), 2);
}
