//! Globs as Terraform's `fileset` reads them.

use glob::{MatchOptions, Pattern};

const MOST_CHOICES: usize = 256;

pub struct Glob(Vec<Pattern>);

pub fn check(text: &str) -> Result<(), String> {
    Glob::parse(text).map(drop)
}

impl Glob {
    /// The error completes a sentence about the attribute.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.replace('\\', "/");
        let text = text.strip_prefix("./").unwrap_or(&text).trim_matches('/');
        let invalid = |why: &str| format!("must be a glob such as \"**/*.html\": {why}");
        let (mut open, mut patterns) = (vec![text.to_owned()], Vec::new());
        while let Some(text) = open.pop() {
            let braces = (text.split_once('}'))
                .and_then(|(before, after)| Some((before.rsplit_once('{')?, after)));
            match braces {
                Some(((before, choices), after)) => {
                    open.extend(choices.split(',').map(|it| [before, it, after].concat()));
                }
                None => patterns.push(Pattern::new(&text).map_err(|error| invalid(error.msg))?),
            }
            if open.len() + patterns.len() > MOST_CHOICES {
                return Err(invalid(&format!("it has over {MOST_CHOICES} choices")));
            }
        }
        Ok(Self(patterns))
    }

    /// Whether it matches the name, or a directory that the name is in.
    pub fn covers(&self, name: &str) -> bool {
        let directories = name.match_indices('/').map(|(at, _)| &name[..at]);
        (directories.chain([name])).any(|part| self.0.iter().any(|it| matches(it, part)))
    }

    /// Whether it matches the name itself.
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name))
    }
}

fn matches(pattern: &Pattern, name: &str) -> bool {
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    pattern.matches_with(name, options)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_reads_as_in_fileset() {
        for (glob, name, expected) in [
            ("*.map", "a.map", true),
            ("*.map", "js/a.map", false),
            ("**/*.map", "a.map", true),
            ("**/*.map", "js/x/.a.map", true),
            ("drafts/**", "drafts/a/b", true),
            ("drafts/**", "drafts2/a", false),
            ("./drafts/", "drafts/a/b", true),
            ("/drafts", "drafts/a", true),
            ("drafts\\*.md", "drafts/a.md", true),
            ("**/*.{js,{s,}css}", "a/b.scss", true),
            ("**/*.{js,css}", "a/b.json", false),
            ("[[]id].js", "[id].js", true),
        ] {
            let covers = Glob::parse(glob).unwrap().covers(name);
            assert_eq!(covers, expected, "{glob} on {name}");
        }
        for bad in ["a**", "[a", &"{a,b}".repeat(40)] {
            assert!(check(bad).is_err(), "{bad}");
        }
    }
}
