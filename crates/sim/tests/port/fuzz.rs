//! Plays `session.txt`, and before each request some mutations of it. The simulator must answer
//! every one, and never with a panic.
//!
//! `AWSEDGE_FUZZ_SECONDS=600` plays seeds for that long; `AWSEDGE_SEED` picks the first.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use regex_lite::Regex;

use crate::client::{Answer, Client, TRUST, try_request, zip};

const SESSION: &str = include_str!("session.txt");
const HANG: Duration = Duration::from_secs(60);
const ODD: &[&str] = &[
    "",
    "0",
    "-1",
    "1e999",
    "0.5",
    "255",
    "4294967296",
    "18446744073709551615",
    "9223372036854775807",
    "null",
    "true",
    "false",
    "[]",
    "{}",
    "\"\"",
    "[[]]",
    "é",
    "😀",
    "%",
    "%ff",
    "%00",
    "\\u0000",
    "*",
    "..",
    "/",
    ":",
    "::::::",
    "$LATEST",
    "$LATEST.PUBLISHED",
    "us-east-1.fn",
    "${",
    "&amp;",
    "<a/>",
    "<![CDATA[",
    "arn:",
];

#[tokio::test]
async fn the_session_is_valid_as_it_stands() {
    let mut player = Player::start().await;
    for line in session() {
        let answer = player.send(line).await.unwrap();
        assert!(answer.status < 300, "{line}\n{answer:?}");
    }
}

#[tokio::test]
async fn no_mutation_crashes_or_hangs_it() {
    let number = |name| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().unwrap())
    };
    let (first, started) = (number("AWSEDGE_SEED").unwrap_or(0), Instant::now());
    let limit = Duration::from_secs(number("AWSEDGE_FUZZ_SECONDS").unwrap_or(0));
    let mut statuses = BTreeMap::<u16, u64>::new();
    for seed in (first..).take_while(|seed| seed - first < 5 || started.elapsed() < limit) {
        let (mut player, mut rng) = (Player::start().await, Rng::with_seed(seed));
        player.seed = seed;
        for line in session() {
            for _ in 0..rng.usize(..6) {
                // Now and then, another request comes out of its turn.
                let source = if rng.u8(..8) == 0 {
                    any_line(&mut rng)
                } else {
                    line
                };
                let answer = player.send(&mutate(&mut rng, source)).await;
                *statuses
                    .entry(answer.map_or(0, |answer| answer.status / 100))
                    .or_default() += 1;
            }
            player.send(line).await;
        }
    }
    println!("mutations by class of status (0: not sendable): {statuses:?}");
    assert!(
        statuses[&2] > 50 && statuses[&4] > 50,
        "the mutations do not get far enough"
    );
}

struct Player {
    client: Client,
    seed: u64,
    /// What `@Name@` stands for: fixed text, and the last such value in a reply.
    values: BTreeMap<&'static str, String>,
    captures: Vec<(&'static str, Regex)>,
}

impl Player {
    async fn start() -> Self {
        let client = Client::start().await;
        for key in [
            "lambda_write_overlap_ms",
            "distribution_deploy",
            "function_publish",
        ] {
            client.sim.set(key, "0").unwrap();
        }
        let code = zip(&[(
            "index.js",
            "exports.handler = async (event) => event?.Records?.[0].cf.request ?? event",
        )]);
        let values = [
            ("Zip", BASE64_STANDARD.encode(code)),
            ("Trust", TRUST.into()),
        ];
        let captures = [
            (
                "Id",
                "^[^<]*<[^>]*>\\s*<Distribution[ >].*?<Id>(E\\w{8,})</Id>",
            ),
            ("Domain", "<DomainName>(\\w+\\.cloudfront\\.net)"),
            ("Store", "<ARN>[^<]*key-value-store/([^<]+)"),
            ("Upload", "<UploadId>(\\w+)"),
            ("Mapping", "\"UUID\":\"([^\"]+)"),
            ("Url", "https://([^/]+\\.on\\.aws)"),
        ];
        let captures = captures.map(|(name, pattern)| (name, Regex::new(pattern).unwrap()));
        Self {
            client,
            seed: 0,
            values: values.into(),
            captures: captures.into(),
        }
    }

    /// Nothing, if HTTP cannot carry the request.
    async fn send(&mut self, line: &str) -> Option<Answer> {
        let fill = |line: String, (name, value): (&&str, &String)| {
            line.replace(&format!("@{name}@"), value)
        };
        let filled = self.values.iter().fold(line.into(), fill);
        let (head, body) = filled.split_once(" | ").unwrap_or((&filled, ""));
        let mut words = head.split(' ');
        let (service, method, path) = (words.next()?, words.next()?, words.next()?);
        let signature = match service {
            "cloudfront-keyvaluestore" => {
                format!("AWS4-ECDSA-P256-SHA256 Credential=test/20260101/{service}/aws4_request")
            }
            _ => format!(
                "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/{service}/aws4_request"
            ),
        };
        let mut headers = Vec::from_iter(words.filter_map(|word| word.split_once('=')));
        // A wrong length would have either side wait for the other, which is no fault.
        headers.retain(|(name, _)| !name.eq_ignore_ascii_case("content-length"));
        headers.push(("authorization", &signature));
        let request = try_request(method, path, &headers, body.to_owned()).ok()?;
        let answer = tokio::time::timeout(HANG, self.client.send(request)).await;
        let answer = answer.unwrap_or_else(|_| panic!("seed {}: no answer to {line}", self.seed));
        let answer =
            answer.unwrap_or_else(|error| panic!("seed {}: {error} after {line}", self.seed));
        assert_ne!(answer.status, 500, "seed {}: {line}\n{answer:?}", self.seed);
        if let Some(etag) = answer.headers.get("etag").or(answer.headers.get("ettag")) {
            self.values.insert("ETag", etag.to_str().ok()?.into());
        }
        for (name, pattern) in self.captures.iter().filter(|_| answer.status < 300) {
            self.values.extend(
                pattern
                    .captures(&answer.body)
                    .map(|found| (*name, found[1].into())),
            );
        }
        Some(answer)
    }
}

fn session() -> impl Iterator<Item = &'static str> {
    SESSION
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn any_line(rng: &mut Rng) -> &'static str {
    rng.choice(Vec::from_iter(session())).unwrap()
}

fn mutate(rng: &mut Rng, line: &str) -> String {
    let mut parts = Vec::from_iter(tokens(line).into_iter().map(str::to_owned));
    for _ in 0..rng.usize(1..=2) {
        // The service and the method stay, or most mutations would name no operation.
        let at = rng.usize(4..parts.len());
        // Replacing a word, not a mark, keeps the syntax, so that the request reaches its handler.
        let word = (at..parts.len())
            .find(|&it| parts[it].starts_with(is_word))
            .unwrap_or(at);
        let span = at..(at + rng.usize(1..12)).min(parts.len());
        match rng.u8(..10) {
            0..=3 => parts[word] = (*rng.choice(ODD).unwrap()).into(),
            4 | 5 => {
                let other = tokens(any_line(rng));
                parts[word] = rng.choice(other).unwrap().into();
            }
            6 => parts[word] = parts[word].repeat(rng.usize(2..40)),
            7 => parts[span].fill(String::new()),
            8 => parts[at] = parts[span].concat() + &parts[at],
            _ => parts[at].push(rng.char(' '..'\u{200}')),
        }
    }
    parts.concat()
}

/// Words, and each mark between them.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let end = text.find(|it| !is_word(it)).unwrap_or(text.len());
        let (token, rest) = text.split_at(end.max(text.ceil_char_boundary(1)));
        tokens.push(token);
        text = rest;
    }
    tokens
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || "@$_-".contains(character)
}
