//! A group: several types in one configuration, which goes through three stages.
//!
//! The file is HCL in which a line may end in the stages that it belongs to: `# min`, `# full`,
//! `# changed`, or several, as in `# full changed`. On a line that opens a block, list or call, this
//! covers everything up to the line that closes it at the same indentation. `min` has what is
//! required, `full` sets each optional argument, and `changed` gives each another value.
//!
//! The folder holds `v1.zip` and `v2.zip`, and `$SITES` stands for the path of `sites/`. `$KEY_1`, `$BODY_1` and
//! `$CHAIN_1` are the strings of a certificate to import, and those with `_2` of another. Lines that
//! start with `#!` tell the harness more; the text after ` -- ` is the reason. `TARGET` is a type
//! or an address.
//!
//! ```text
//! #! bucket NAME                 an S3 bucket that exists beforehand, with versioning
//! #! locked-bucket NAME          the same, with Object Lock
//! #! import TARGET {a}/{b}       the import id, from attributes; the default is {id}
//! #! no-import TARGET -- why     it cannot be imported
//! #! no-generate TARGET -- why   `-generate-config-out` cannot give it a valid configuration
//! #! unread TARGET a b           arguments that AWS does not give back, so that an import lacks them
//! #! unset TYPE a b.c -- why     arguments that no group sets
//! #! no-removal TARGET -- why    the official provider cannot take it back to `min`, so only we do
//! #! differs TEXT -- why         a deliberate difference from the official provider: excuses each
//!                                finding of the second suite that holds TEXT, and must match one
//! ```

use std::path::PathBuf;
use std::sync::LazyLock;

use awsedge_rig::Cloud;

use crate::configs::pem_certificate;

/// Made once, so that two runs of a group can be compared.
static CERTIFICATES: LazyLock<[[String; 3]; 2]> =
    LazyLock::new(|| [(); 2].map(|()| pem_certificate(&["imported.example.com"])));

pub struct Group {
    text: String,
}

impl Group {
    pub fn load(name: &str) -> Self {
        let text = std::fs::read_to_string(folder().join(format!("{name}.hcl"))).unwrap();
        let sites = folder().with_file_name("sites");
        let mut text = text.replace("$SITES", &sites.to_str().unwrap().replace('\\', "/"));
        for (number, certificate) in (1..).zip(&*CERTIFICATES) {
            for (part, pem) in ["KEY", "BODY", "CHAIN"].into_iter().zip(certificate) {
                text = text.replace(&format!("${part}_{number}"), &format!("{pem:?}"));
            }
        }
        let group = Self { text };
        for (word, _) in group.all_directives() {
            let known = [
                "bucket",
                "locked-bucket",
                "import",
                "no-import",
                "no-generate",
                "no-removal",
                "unread",
                "unset",
                "differs",
            ];
            assert!(
                known.contains(&word),
                "{name}.hcl: `#! {word}` means nothing"
            );
        }
        group
    }

    pub fn config(&self, stage: &str) -> String {
        at_stage(&self.text, stage, &["min", "full", "changed"])
    }

    /// Makes what the group needs and our types cannot.
    pub fn prepare(&self, cloud: &Cloud) {
        for bucket in self.directives("bucket") {
            cloud.make_bucket(bucket);
        }
        for bucket in self.directives("locked-bucket") {
            let (path, lock) = (
                format!("/{bucket}"),
                ("x-amz-bucket-object-lock-enabled", "true"),
            );
            cloud.call_with("s3", "PUT", &path, &[lock], "").ok();
        }
    }

    /// What follows each `#! <word>`.
    pub fn directives(&self, word: &str) -> impl Iterator<Item = &str> {
        self.all_directives()
            .filter(move |(found, _)| *found == word)
            .map(|(_, rest)| rest)
    }

    /// What follows `#! <word> <target>` for this address, or else for its type.
    pub fn directive_for(&self, word: &str, address: &str) -> Option<&str> {
        [address, type_of(address)].into_iter().find_map(|wanted| {
            self.directives(word).find_map(|rest| {
                let (target, rest) = rest.split_once(' ').unwrap_or((rest, ""));
                (target == wanted).then_some(rest.trim())
            })
        })
    }

    fn all_directives(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.lines().filter_map(|line| {
            let directive = line.strip_prefix("#! ")?.split(" -- ").next()?;
            directive
                .split_once(' ')
                .map(|(word, rest)| (word, rest.trim()))
        })
    }
}

/// `broad.hcl`, which says what its stages are for.
pub fn broad_stack(stage: &str) -> String {
    let stages = ["v3", "v4", "v5", "first", "second"];
    let text = std::fs::read_to_string(folder().with_file_name("broad.hcl")).unwrap();
    at_stage(&text, stage, &stages)
}

pub fn folder() -> PathBuf {
    awsedge_rig::repository().join("crates/cli/tests/it/differential/groups")
}

pub fn type_of(address: &str) -> &str {
    address.split('.').next().unwrap()
}

/// The lines of `text` that belong to `stage`, which is one of `stages`. Line numbers are kept.
pub fn at_stage(text: &str, stage: &str, stages: &[&str]) -> String {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let mut dropping_until = None;
    let mut kept = String::new();
    for line in text.lines() {
        if let Some(depth) = dropping_until {
            let closes =
                line.trim_start().starts_with(['}', ']', ')']) && indentation(line) == depth;
            if closes && !line.ends_with(['{', '[', '(']) {
                dropping_until = None;
            }
        } else {
            let marked = line.rsplit_once(" # ");
            match marked.filter(|(_, marks)| marks.split(' ').all(|mark| stages.contains(&mark))) {
                None => kept += line,
                Some((code, marks)) if marks.split(' ').any(|mark| mark == stage) => {
                    kept += code.trim_end()
                }
                Some((code, _)) if code.trim_end().ends_with(['{', '[', '(']) => {
                    dropping_until = Some(indentation(line))
                }
                Some(_) => {}
            }
        }
        kept.push('\n');
    }
    assert!(
        dropping_until.is_none(),
        "a marked block never closes at its own indentation"
    );
    kept
}

#[test]
fn a_mark_covers_its_line_or_its_block() {
    let text = "a = 1\nb = 2 # x\nc { # y\n  d { # x y\n  }\n  e = 3 # x\n}\nf = 4 # a remark\n";
    let words = |stage| {
        at_stage(text, stage, &["x", "y"])
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(words("x"), "a = 1 b = 2 f = 4 # a remark");
    assert_eq!(words("y"), "a = 1 c { d { } } f = 4 # a remark");
}
