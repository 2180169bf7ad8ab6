//! Seeded properties of keys, and of what state holds.

use fastrand::Rng;

use super::Folder;
use super::bucket::{as_prefix, just_before};
use super::manifest::{Manifest, Record};
use super::source::Source;

/// Every file system takes these, and none takes two of them for the same.
const PIECES: &[&str] = &[
    "a", "z", "0", " x", "+", "#", "%", "%2F", "&", "=", "'", "~", "!", "[id]", ".html", "ß",
    "日本", "ж", "🎉",
];

fn any_part(rng: &mut Rng) -> String {
    let pieces = (0..rng.usize(1..4)).map(|_| PIECES[rng.usize(..PIECES.len())]);
    pieces.collect()
}

fn any_record(rng: &mut Rng) -> Record {
    let mut record = Record::UNSURE;
    rng.fill(&mut record.digest);
    rng.fill(&mut record.stamp);
    record
}

fn scan(files: &[(Vec<String>, &str)]) -> Source {
    let root = tempfile::tempdir().unwrap();
    for (parts, content) in files {
        let path = root.path().join(std::path::PathBuf::from_iter(parts));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let folder = Folder {
        source: root.path().to_str().unwrap().to_owned(),
        ..Folder::default()
    };
    Source::read(&folder).unwrap()
}

#[test]
fn a_name_is_its_path_with_slashes_wherever_the_directory_is() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let mut files = Vec::from_iter((0..12).map(|number| {
            let mut parts = Vec::from_iter((0..rng.usize(..3)).map(|_| any_part(rng)));
            parts.push(format!("{number}-{}", any_part(rng)));
            (parts, "one")
        }));
        let source = scan(&files);
        let mut names = Vec::from_iter(files.iter().map(|(parts, _)| parts.join("/")));
        names.sort();
        assert!(source.files.keys().eq(&names), "seed {seed}");
        assert!(names.iter().all(|name| just_before(name) < *name));

        rng.shuffle(&mut files);
        assert_eq!(scan(&files).hash, source.hash, "seed {seed}");
        files[0].1 = "two";
        assert_ne!(scan(&files).hash, source.hash, "seed {seed}");
    }
}

#[test]
fn a_prefix_has_one_spelling() {
    for text in ["docs/v1", "/docs//v1/", "./docs/v1/", "docs\\v1\\"] {
        assert_eq!(as_prefix(text), "docs/v1/");
    }
    assert_eq!(["", "/", "."].map(as_prefix), [""; 3]);
}

#[test]
fn a_manifest_comes_back_whole_or_not_at_all() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let entries = (0..rng.usize(..30)).map(|_| (any_part(rng), any_record(rng)));
        let manifest = Manifest(entries.collect());
        let packed = manifest.pack();
        assert_eq!(Manifest::unpack(&packed).unwrap(), manifest, "seed {seed}");
        let cut = Manifest::unpack(&packed[..rng.usize(..packed.len())]);
        assert!(cut.ok().is_none_or(|it| it == manifest), "seed {seed}");
    }
}

#[test]
fn ten_thousand_files_with_hashes_in_their_names_take_under_a_megabyte() {
    let rng = &mut Rng::with_seed(1);
    let entries = (0..10_000).map(|number| {
        let name = format!("assets/part-{}/chunk-{:032x}.js", number % 50, rng.u128(..));
        (name, any_record(rng))
    });
    assert!(Manifest(entries.collect()).pack().len() < 900_000);
}

/// Users' state holds these. Another digest for the same file would upload everything again.
#[test]
fn the_stored_forms_stay() {
    let source = scan(&[(vec!["a".to_owned(), "é.html".to_owned()], "home")]);
    assert_eq!(source.hash, "4f3b6c3e7019f4455bbca6d7be9d1bc7");
    let record = Record {
        digest: source.files["a/é.html"].digest,
        stamp: *b"12345678",
    };
    let manifest = Manifest::unpack("1:S9Q/vFIvoyQ3h4tBYeUpiYbtAXOeOpeeNzQyNjE1M7cAAA==").unwrap();
    assert_eq!(manifest.0, [("a/é.html".to_owned(), record)].into());
}
