use serde_json::json;

use super::Runtime::{V1, V2};
use super::*;

fn program(runtime: Runtime, code: &str) -> Program {
    let keys = BTreeMap::from([("plan".into(), r#"{"tier":2}"#.into())]);
    let store = Store {
        keys: Arc::new(keys),
        ..Store::default()
    };
    Program {
        code: code.into(),
        runtime,
        store: Some(store),
        now_ms: 86_400_000.0,
    }
}

fn run_body(runtime: Runtime, body: &str) -> Run {
    let prefix = if runtime == V2 { "async " } else { "" };
    let code = format!("{prefix}function handler(event) {{\n{body}\n}}");
    program(runtime, &code).run_here(&json!({ "uri": "/a" }))
}

#[test]
fn supported_code_runs() {
    let hmac = "require('crypto').createHmac('md5', 'Jefe').update('what do ya want ').update('for nothing?')";
    for (runtime, body, expected) in [
        (
            V1,
            "return `${event.uri}/${`${2 ** 3}`} let`;",
            json!("/a/8 let"),
        ),
        (
            V1,
            "var f = (a, ...rest) => rest; return f(1, 2);",
            json!([2]),
        ),
        (
            V1,
            "/* let */ return /[/]const/.test('/const') // class",
            json!(true),
        ),
        (
            V1,
            "var o = { class: 4 }, of = 2; return o.class / of / 1;",
            json!(2),
        ),
        (V1, "return true ?.5 : 1;", json!(0.5)),
        (
            V1,
            "return String.bytesFrom('aGk', 'base64url').toString('hex');",
            json!("6869"),
        ),
        (
            V1,
            "return [Date.now(), new Date().getTime()];",
            json!([86_400_000, 86_400_000]),
        ),
        (
            V1,
            &format!("return {hmac}.digest('hex');"),
            json!("750c783e6ab0b503eaa86e310a5db738"),
        ),
        (
            V2,
            "return require('crypto').createHash('sha1').update('abc').digest().toString('base64');",
            json!("qZk+NkcGgWq6PiVxeFDCbJzQ2J0="),
        ),
        (
            V1,
            "var q = require('querystring'); return q.stringify(q.parse('a=1&a=x+y&b=%C3%A9'));",
            json!("a=1&a=x%20y&b=%C3%A9"),
        ),
        (
            V2,
            "const a = await Promise.resolve(1); let b = 2; return a + b;",
            json!(3),
        ),
        (
            V2,
            "if (await true) return Buffer.from('é').toString('hex');",
            json!("c3a9"),
        ),
    ] {
        let returned = run_body(runtime, body)
            .result
            .map(|returned| returned.value);
        assert_eq!(returned, Ok(expected), "{body}");
    }
}

#[test]
fn what_cloudfront_refuses_fails() {
    for (runtime, body, expected) in [
        (
            V1,
            "let a = 1;",
            "Token \"let\" not supported in this version in 2",
        ),
        (
            V1,
            "return `${(function () { const a = 1; })()}`;",
            "\"const\"",
        ),
        (V1, "var f = async () => 1;", "\"async\""),
        (V1, "Buffer.from('a');", "Buffer is not defined"),
        (V1, "require('cloudfront');", "Cannot find module"),
        (V1, "undeclared = 1;", "ReferenceError"),
        (V2, "for (const a of []) {}", "\"of\""),
        (V2, "class A {}", "\"class\""),
        (V2, "const { uri } = event;", "\"{\""),
        (V2, "[[1]].map(([a]) => a);", "\"[\""),
        (V2, "Math.max(...[1]);", "\"...\""),
        (V2, "String(await 1);", "await in arguments"),
        (V2, "'a'.toUTF8();", "not a function"),
        (
            V2,
            "setTimeout(function () {}, 1);",
            "setTimeout is not defined",
        ),
        (V2, "eval('1');", "eval is not defined"),
        (V2, "new Function('return 1');", "constructor is disabled"),
        (
            V2,
            "handler.constructor('return 1');",
            "constructor is disabled",
        ),
        (V2, "require('fs');", "Cannot find module"),
        (V2, "await new Promise(function () {});", "never settled"),
        (V2, "for (;;) try { for (;;) {} } catch (e) {}", TIMED_OUT),
        (V2, "for (;;) await 1;", TIMED_OUT),
        (V1, "/(a+)+$/.test('a'.repeat(60) + 'b');", TIMED_OUT),
        (V1, "return 'a'.repeat(3 << 20).length;", OUT_OF_MEMORY),
        (V1, "return handler(event) + 1;", "stack"),
    ] {
        let error = run_body(runtime, body).result.expect_err(body);
        assert!(error.contains(expected), "{body}: {error}");
    }
}

#[test]
fn the_cloudfront_module_reads_the_store() {
    let code = "import cf from 'cloudfront';
        const store = cf.kvs();
        async function handler() {
          const plan = await store.get('plan', { format: 'json' });
          const exists = await store.exists('other');
          try { await store.get('other'); } catch (error) { return [plan.tier, exists]; }
        }";
    let run = program(V2, code).run_here(&json!({}));
    assert_eq!(run.result.unwrap().value, json!([2, false]));
}

#[test]
fn code_saved_on_windows_runs() {
    let code = "\u{feff}import cf from 'cloudfront';\r\n// a\r\nfunction handler() { return 1; }";
    assert_eq!(
        program(V2, code).run_here(&json!({})).result.unwrap().value,
        json!(1)
    );
}

#[test]
fn logs_are_cut_at_ten_kilobytes() {
    let run = run_body(
        V1,
        "for (var i = 0; i < 99; i++) console.log('é'.repeat(500));",
    );
    assert_eq!(run.logs.concat().len(), 10 * 1024);
}

#[test]
fn no_text_breaks_the_dialect_check() {
    let pieces: Vec<_> = "` ${ } { ( ) / /* \\ é ' \" \n import a from of => ..."
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let code: String = (0..12)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        if let Ok(script) = dialect::accept(&code, V1) {
            assert_eq!(script, code);
        }
    }
}
