//! The configurations under `examples/`, copied into a stack.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Cloud, Provider, Setup, Stack, repository, zip};

/// One of the three stories. The code of each has a `RELEASE`, which it tells whoever calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Story {
    CloudFrontFunction,
    LambdaAtEdge,
    ProvisionedConcurrency,
}

/// A story's example, at the root of a stack or as a module in it.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    stack: &'a Stack,
    story: Story,
    /// The folder within the stack, which is also the module's name.
    folder: &'static str,
}

const ROOT: &str = ".";

impl Story {
    pub const ALL: [Self; 3] = [
        Self::CloudFrontFunction,
        Self::LambdaAtEdge,
        Self::ProvisionedConcurrency,
    ];

    /// Its folder under `examples/`.
    pub fn name(self) -> &'static str {
        match self {
            Self::CloudFrontFunction => "cloudfront-function",
            Self::LambdaAtEdge => "lambda-at-edge",
            Self::ProvisionedConcurrency => "provisioned-concurrency",
        }
    }

    /// The file of its code.
    pub fn code(self) -> &'static str {
        match self {
            Self::CloudFrontFunction => "headers.js",
            Self::LambdaAtEdge | Self::ProvisionedConcurrency => "src/index.mjs",
        }
    }

    fn output(self) -> &'static str {
        match self {
            Self::CloudFrontFunction | Self::LambdaAtEdge => "domain_name",
            Self::ProvisionedConcurrency => "alias_arn",
        }
    }
}

impl Cloud {
    /// A stack that has the three stories as modules, so that one command serves them all.
    #[track_caller]
    pub fn stack_of_stories(&self, setup: impl Into<Setup>) -> Stack {
        let stack = self.stack_with(setup);
        let mut root = String::from("variable \"edge_name\" {\n  default = \"edge\"\n}\n");
        for story in Story::ALL {
            let (name, output) = (story.name(), story.output());
            stack.copy_example(name, name);
            let arguments = match story {
                Story::LambdaAtEdge => "  name = var.edge_name\n",
                _ => "",
            };
            root += &format!(
                "module \"{name}\" {{\n  source = \"./{name}\"\n{arguments}}}\n\
                 output \"{name}\" {{\n  value = module.{name}.{output}\n}}\n"
            );
        }
        stack.write("main.tf", root);
        stack
    }
}

impl Stack {
    /// Copies `examples/<name>` to `folder` (`.` for the root), and zips its `src` into `function.zip`.
    #[track_caller]
    pub fn copy_example(&self, name: &str, folder: &str) {
        let source = repository().join("examples").join(name);
        for (file, content) in files_under(&source) {
            self.write(&format!("{folder}/{file}"), content);
        }
        if folder != ROOT || self.provider() != Provider::Ours {
            self.write(
                &format!("{folder}/versions.tf"),
                self.provider().requirements(),
            );
        }
        self.package(folder);
    }

    /// Makes the story's example the root module.
    #[track_caller]
    pub fn load(&self, story: Story) -> Example<'_> {
        self.copy_example(story.name(), ROOT);
        Example {
            stack: self,
            story,
            folder: ROOT,
        }
    }

    /// The modules of a [`Cloud::stack_of_stories`], in the order of [`Story::ALL`].
    pub fn stories(&self) -> [Example<'_>; 3] {
        Story::ALL.map(|story| Example {
            stack: self,
            story,
            folder: story.name(),
        })
    }

    /// Zips the folder's `src`, if it has one, into `function.zip`.
    #[track_caller]
    pub fn package(&self, folder: &str) {
        let files = files_under(&self.folder().join(folder).join("src"));
        let entries: Vec<_> = files.iter().map(|(name, bytes)| (&**name, bytes)).collect();
        if !entries.is_empty() {
            self.write(&format!("{folder}/function.zip"), zip(&entries));
        }
    }
}

impl Example<'_> {
    /// Edits the code, so that it says `release`.
    #[track_caller]
    pub fn release(&self, release: &str) {
        self.set_release_to(&format!("{release:?}"));
    }

    /// Edits the code, so that it throws when it is loaded.
    #[track_caller]
    pub fn break_on_load(&self) {
        self.set_release_to("JSON.parse(process.env.SETTINGS).release");
    }

    /// The distribution's domain name, or the alias's ARN.
    #[track_caller]
    pub fn address(&self) -> String {
        self.stack.output(match self.folder {
            ROOT => self.story.output(),
            module => module,
        })
    }

    /// The release that answers now; the empty string if no function ran.
    #[track_caller]
    pub fn serving(&self) -> String {
        let cloud = self.stack.cloud();
        if self.story != Story::ProvisionedConcurrency {
            let reply = cloud.view(&self.address()).ok();
            return reply.header("x-release").to_owned();
        }
        let answer = cloud.invoke(&self.address()).ok().json();
        answer["release"]
            .as_str()
            .map_or_else(|| answer.to_string(), str::to_owned)
    }

    #[track_caller]
    fn set_release_to(&self, expression: &str) {
        const DECLARATION: &str = "const RELEASE = ";
        let file = format!("{}/{}", self.folder, self.story.code());
        let code = self.stack.read(&file);
        let line = code.lines().find(|line| line.starts_with(DECLARATION));
        let line = line.expect("the code of each story declares its release");
        self.stack
            .edit(&file, line, &format!("{DECLARATION}{expression};"));
        self.stack.package(self.folder);
    }
}

/// Each file's relative path and content, sorted, without what a run by hand leaves behind.
fn files_under(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    let mut files = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name.starts_with("terraform.tfstate") {
            continue;
        }
        match fs::read(&path) {
            Ok(content) => files.push((name.into_owned(), content)),
            Err(_) => files.extend(
                files_under(&path)
                    .into_iter()
                    .map(|(inner, content)| (format!("{name}/{inner}"), content)),
            ),
        }
    }
    files
}
