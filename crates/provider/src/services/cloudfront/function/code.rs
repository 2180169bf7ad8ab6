//! A function's source: what is sent, and what can be told about it without running it.

use engine::spelling;
use rquickjs::loader::{Loader, Resolver};
use rquickjs::{CatchResultExt, CaughtError, Ctx, Module};

use crate::services::prelude::*;

const MOST_BYTES: usize = 10 * 1024;
const PARSER_STACK_BYTES: usize = 256 * 1024;

/// The code as CloudFront gets it. Line ends stay as they are, unless they alone make it too big.
pub fn to_send(code: &str) -> String {
    let code = spelling::without_bom(code);
    if code.len() > MOST_BYTES {
        spelling::text_file(code)
    } else {
        code.to_owned()
    }
}

/// CloudFront publishes code that cannot run, so only the size is an error.
pub fn check(code: &View<String>, handler: &str, report: &Report) {
    let Some(source) = code.known().filter(|_| !code.is_null()) else {
        return;
    };
    match flaw(&to_send(&source), handler) {
        None => {}
        Some(Flaw::TooBig(bytes)) => report.add(code.error(
            "The function's code is too big",
            format!(
                "It has {bytes} bytes, and CloudFront takes {MOST_BYTES} (10 KB). \
                 Minify it, or move its data to a key value store."
            ),
        )),
        Some(Flaw::Syntax(why)) => report.add(code.warning(
            "The function's code does not parse",
            format!(
                "{why}. Once it is published, viewers get an error. Correct it before you apply."
            ),
        )),
        Some(Flaw::NoHandler) => report.add(code.warning(
            format!("The function's code has no {handler}"),
            format!(
                "CloudFront calls `function {handler}`, so viewers get an error once this is \
                 published. Declare it at the top level."
            ),
        )),
    }
}

#[derive(Debug, PartialEq)]
enum Flaw {
    TooBig(usize),
    Syntax(String),
    NoHandler,
}

fn flaw(code: &str, handler: &str) -> Option<Flaw> {
    if code.len() > MOST_BYTES {
        return Some(Flaw::TooBig(code.len()));
    }
    // Exporting a name compiles only if the top level declares it.
    let probe = format!("{code}\n;export {{ {handler} as awsedgeProbe }};");
    let runtime = rquickjs::Runtime::new().ok()?;
    runtime.set_max_stack_size(PARSER_STACK_BYTES);
    runtime.set_loader(AnyImport, AnyImport);
    rquickjs::Context::full(&runtime).ok()?.with(|engine| {
        syntax_error(&engine, code)
            .map(Flaw::Syntax)
            .or_else(|| syntax_error(&engine, &probe).map(|_| Flaw::NoHandler))
    })
}

fn syntax_error(engine: &Ctx<'_>, code: &str) -> Option<String> {
    let compiled = Module::declare(engine.clone(), "code", code).catch(engine);
    let Err(CaughtError::Exception(exception)) = compiled else {
        return None;
    };
    let stack = exception.stack().unwrap_or_default();
    let line = stack.split([':', '\n']).nth(1).unwrap_or("1");
    // The parser quotes the token that it met, which may be a key that the code holds.
    let message = exception.message()?;
    let kind = message.split(':').next().unwrap_or_default();
    Some(format!("Line {line}: {kind}"))
}

/// Compiling a module looks up its imports. Here each is empty.
struct AnyImport;

impl Resolver for AnyImport {
    fn resolve(&mut self, _: &Ctx<'_>, _base: &str, name: &str) -> rquickjs::Result<String> {
        Ok(name.to_owned())
    }
}

impl Loader for AnyImport {
    fn load<'js>(&mut self, engine: &Ctx<'js>, name: &str) -> rquickjs::Result<Module<'js>> {
        Module::declare(engine.clone(), name, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_cloudfront_runs_has_no_flaw() {
        for code in [
            "function handler(event) { return event.request; } // no newline",
            "\u{feff}var handler = function (e) {\r\n return e.request }\r\n",
            "import cf from 'cloudfront';\nconst s = cf.kvs();\nasync function handler(e) { await s.get('k') }",
            "for (;;) {} function handler() {}",
        ] {
            assert_eq!(flaw(&to_send(code), "handler"), None, "{code}");
        }
    }

    #[test]
    fn a_handler_counts_only_at_the_top_level() {
        for code in [
            "",
            "// function handler() {}",
            "function a() { function handler() {} }",
        ] {
            assert_eq!(flaw(code, "handler"), Some(Flaw::NoHandler), "{code}");
        }
    }

    #[test]
    fn a_syntax_error_names_its_line() {
        let found = flaw("function handler() {\n  return 1 +;\n}", "handler");
        assert!(
            matches!(&found, Some(Flaw::Syntax(why)) if why.starts_with("Line 2: ")),
            "{found:?}"
        );
        assert!(matches!(
            flaw(&"(".repeat(10_000), "handler"),
            Some(Flaw::Syntax(_))
        ));
    }

    #[test]
    fn windows_line_ends_do_not_count_against_the_limit() {
        let full = format!("function handler() {{}}{}//", "\n".repeat(MOST_BYTES - 23));
        assert_eq!(flaw(&to_send(&full.replace('\n', "\r\n")), "handler"), None);
        assert_eq!(
            flaw(&format!("{full}x"), "handler"),
            Some(Flaw::TooBig(MOST_BYTES + 1))
        );
    }
}
