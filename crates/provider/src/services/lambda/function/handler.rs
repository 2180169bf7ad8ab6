//! Whether a local zip holds the file that the handler names.

use engine::context::EdgeCodeCheck;

use super::Function;
use crate::services::lambda::package;
use crate::services::prelude::*;

/// For a plan. Only a warning, since a team may ship the real code elsewhere.
pub async fn warn_if_missing(planned: &View<'_, Function>, cx: &Context) {
    let text = |field| planned.get(field).known().flatten();
    let (Some(filename), Some(runtime), Some(handler)) = (
        text(Function::FILENAME),
        text(Function::RUNTIME),
        text(Function::HANDLER),
    ) else {
        return;
    };
    // A layer may hold it.
    let has_layers = !planned.get(Function::LAYERS).is_unset();
    if has_layers || cx.session.settings.edge_code_check == EdgeCodeCheck::Off {
        return;
    }
    let Ok(files) = package::file_names(&filename).await else {
        return;
    };
    if let Some(problem) = missing(&runtime, &handler, &files) {
        cx.report(planned.get(Function::HANDLER).warning(
            format!("{filename} lacks the handler's file"),
            format!("Every invocation would fail. {problem}"),
        ));
    }
}

fn missing(runtime: &str, handler: &str, files: &[String]) -> Option<String> {
    let handler = handler.trim_start_matches("./");
    let (module, endings): (String, &[&str]) = if handler.starts_with('/') {
        return None;
    } else if runtime.starts_with("nodejs") {
        let name = handler.rfind('/').map_or(0, |slash| slash + 1);
        let module = &handler[..name + handler[name..].find('.')?];
        let endings = &[".js", ".mjs", ".cjs", "", "/index.js", "/package.json"];
        (module.to_owned(), endings)
    } else if runtime.starts_with("python") {
        let module = handler.rsplit_once('.')?.0.replace('.', "/");
        (module, &[".py", ".pyc", "/__init__.py", "/__init__.pyc"])
    } else if runtime.starts_with("ruby") {
        (handler.split_once('.')?.0.to_owned(), &[".rb"])
    } else {
        return None;
    };
    let wanted = Vec::from_iter(endings.iter().map(|ending| format!("{module}{ending}")));
    let holds_it = |file: &String| {
        let file = file.trim_start_matches("./");
        let is_native = file.starts_with(&format!("{module}.")) && file.ends_with(".so");
        let is_package = file.starts_with(&format!("node_modules/{module}"));
        is_native || is_package || wanted.iter().any(|each| each == file)
    };
    if files.iter().any(holds_it) {
        return None;
    }
    let (usual, nested) = (&wanted[0], format!("/{}", wanted[0]));
    let is_nested = |file: &&String| file.ends_with(&nested) && !file.contains("node_modules/");
    let advice = match files.iter().filter(is_nested).min_by_key(|file| file.len()) {
        Some(file) => format!("It has {file:?}: zip what is in that folder, and not the folder."),
        None => "Add the file, or correct handler.".to_owned(),
    };
    Some(format!(
        "The handler {handler} needs {usual} in the zip. {advice}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runtime_looks_for_its_own_files() {
        for (runtime, handler, file, is_there) in [
            ("nodejs22.x", "index.handler", "index.mjs", true),
            ("nodejs22.x", "./v1.2/app.routes.get", "v1.2/app.cjs", true),
            ("nodejs22.x", "lib.handler", "./lib/index.js", true),
            (
                "nodejs22.x",
                "pkg/run.handler",
                "node_modules/pkg/run.js",
                true,
            ),
            ("nodejs22.x", "index.handler", "index.ts", false),
            ("nodejs22.x", "index.handler", "Index.js", false),
            ("nodejs22.x", "index.handler", "dist/index.js", false),
            ("python3.13", "app.main.handler", "app/main.py", true),
            (
                "python3.13",
                "app/main.handler",
                "app/main/__init__.py",
                true,
            ),
            ("python3.13", "app.handler", "app.cpython-313.so", true),
            ("python3.13", "app.handler", "app.js", false),
            ("ruby3.4", "app.Site::Main.run", "app.rb", true),
            ("java21", "a.Main::run", "lib/a.jar", true),
        ] {
            let problem = missing(runtime, handler, &[file.to_owned()]);
            assert_eq!(problem.is_none(), is_there, "{handler} in {file}");
        }
    }
}
