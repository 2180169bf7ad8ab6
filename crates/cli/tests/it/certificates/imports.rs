//! Certificates that another authority issued.

use awsedge_rig::{Cloud, Stack};

use super::*;

const CONFIG: &str = r#"
resource "aws_acm_certificate" "site" {
  private_key      = file("key.pem")
  certificate_body = file("fullchain.pem")
}
"#;

/// Saves a new key and certificate as a Windows editor would. Gives the key, the certificate and its issuer's.
fn save(stack: &Stack, names: &[&str]) -> [String; 3] {
    let clean = crate::configs::pem_certificate(names);
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    stack.write("key.pem", saved(&clean[0]));
    stack.write("fullchain.pem", saved(&clean[1..].concat()));
    clean
}

#[test]
fn files_as_saved_are_imported_once_and_renewed_in_place() {
    let cloud = Cloud::start();
    let (mut stack, other) = (cloud.stack(), cloud.stack());
    let [key, leaf, root] = save(&stack, &[WWW]);
    for file in ["key.pem", "fullchain.pem"] {
        other.write(file, stack.read(file));
    }
    other.apply(CONFIG);
    cloud.inject("kind=drop_after&operation=ImportCertificate&count=1");
    stack.apply(&(CONFIG.to_owned() + &site(&[WWW], ARN)));
    let arn = stack.attribute(ARN);
    assert_ne!(
        other.attribute(ARN),
        arn,
        "the same body makes it no less theirs"
    );
    assert_eq!(held(&cloud).len(), 2);
    let sent = &cloud.objects()[&arn]["Imported"];
    assert_eq!([&sent[0], &sent[1]], [&leaf, &root]);
    stack.write("key.pem", &key);
    stack.write("fullchain.pem", leaf + &root);
    stack.assert_no_changes();

    save(&stack, &[SHOP, WWW]);
    stack.apply(&(CONFIG.to_owned() + &site(&[SHOP, WWW], ARN)));
    assert_eq!((stack.attribute(ARN), cloud.view(SHOP).status), (arn, 200));
    assert_eq!(stack.state(CERTIFICATE)["domain_name"], SHOP);
    stack.assert_no_changes();

    stack.set_env("TF_LOG_PROVIDER", "debug");
    let secret = key.lines().nth(1).unwrap();
    for (file, says) in [
        (key.clone(), "does not match"),
        (key.replace("PRIVATE", "ENCRYPTED PRIVATE"), "is encrypted"),
        (key.replace("-----END", ""), "holds no whole"),
    ] {
        stack.write("key.pem", file);
        let run = stack.run(&["apply", "-auto-approve"]).failed();
        run.says(says).never_says(secret);
    }
}
