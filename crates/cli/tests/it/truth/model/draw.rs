//! Which steps a team could take next without doing wrong itself, such as by taking a name that is in use.

use awsedge_rig::Provider;
use fastrand::Rng;

use super::account::{Account, Workspace};
use super::wish::{Edge, Import, Wish};
use crate::configs::FUNCTION;
use crate::truth::audit;

/// So few that a name which one workspace gave up is soon taken again, by it or by another.
const NAMES: [&str; 4] = ["ant", "bee", "cat", "doe"];

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    Apply,
    Target,
    Kill,
    Destroy,
    Restore,
    Import,
    Sweep,
    Drain,
}

/// The number is the workspace.
#[derive(Debug)]
pub enum Step {
    Apply(usize, Wish),
    /// An apply of the Lambda function alone. The rest waits for a later step.
    Target(usize, Wish),
    /// An apply that is killed at this write, and the next one.
    Kill(usize, Wish, usize),
    Destroy(usize),
    /// Puts back the state from before a destroy, and applies nothing.
    Restore(usize),
    Import(usize, Import),
    Sweep,
    /// Lets replicas go.
    Drain,
}

impl Step {
    pub fn workspace(&self) -> Option<usize> {
        match self {
            Self::Apply(at, _) | Self::Target(at, _) | Self::Kill(at, ..) => Some(*at),
            Self::Destroy(at) | Self::Restore(at) | Self::Import(at, _) => Some(*at),
            Self::Sweep | Self::Drain => None,
        }
    }
}

impl Account {
    /// The official provider cannot delete what a distribution uses, so after its first apply it only imports.
    pub fn draw(&self, kind: Move, rng: &mut Rng) -> Option<Step> {
        let pick = |rng: &mut Rng, fits: &dyn Fn(&Workspace) -> bool| {
            let fits = |at: &usize| self.is_ours(*at) && fits(&self.workspaces[*at]);
            rng.choice(Vec::from_iter((0..3).filter(fits)))
        };
        Some(match kind {
            Move::Apply => {
                let at = pick(rng, &|_| true)?;
                Step::Apply(at, self.draw_wish(at, rng))
            }
            Move::Kill => {
                let at = pick(rng, &|_| true)?;
                Step::Kill(at, self.draw_wish(at, rng), rng.usize(1..5))
            }
            Move::Target => {
                let at = pick(rng, &|it| it.settled().is_some())?;
                let wish = Wish {
                    edge: self.draw_own_edge(at, rng)?,
                    zip: ["v1.zip", "v2.zip"][rng.usize(..2)],
                    ..self.workspaces[at].settled()?.clone()
                };
                Step::Target(at, wish)
            }
            Move::Destroy => Step::Destroy(pick(rng, &|it| !it.wishes.is_empty())?),
            Move::Restore => Step::Restore(pick(rng, &|it| it.backup.is_some())?),
            Move::Import => self.draw_import(rng)?,
            Move::Sweep => Step::Sweep,
            Move::Drain => Step::Drain,
        })
    }

    pub fn draw_wish(&self, at: usize, rng: &mut Rng) -> Wish {
        let lenders = (0..3).filter(|other| *other != at).filter_map(|other| {
            let lender = &self.workspaces[other];
            let is_own = matches!(lender.settled()?.edge, Edge::Own { .. });
            is_own.then(|| lender.stack.attribute(&format!("{FUNCTION}.qualified_arn")))
        });
        let edge = match rng.usize(..6) {
            0 => None,
            1 => rng.choice(Vec::from_iter(lenders)).map(Edge::Borrowed),
            _ => self.draw_own_edge(at, rng),
        };
        let perhaps = |rng: &mut Rng, kind| self.draw_name(at, kind, rng).filter(|_| rng.bool());
        Wish {
            edge: edge.unwrap_or_default(),
            cloudfront_function: perhaps(rng, "headers"),
            cache_policy: perhaps(rng, "policy"),
            zip: ["v1.zip", "v2.zip"][rng.usize(..2)],
            create_before_destroy: rng.usize(..4) == 0,
            ignored: ["[]", "[tags, tags_all]"][rng.usize(..2)],
        }
    }

    fn draw_own_edge(&self, at: usize, rng: &mut Rng) -> Option<Edge> {
        Some(Edge::Own {
            function: self.draw_name(at, "function", rng)?,
            role: self.draw_name(at, "role", rng)?,
        })
    }

    fn draw_name(&self, at: usize, kind: &str, rng: &mut Rng) -> Option<&'static str> {
        let is_free = |name: &&str| !self.is_taken(&format!("{kind} {name}"), Some(at));
        rng.choice(Vec::from_iter(NAMES.into_iter().filter(is_free)))
    }

    fn draw_import(&self, rng: &mut Rng) -> Option<Step> {
        let left = audit::objects(&self.cloud).into_iter();
        let left = left.filter(|object| object.marked && object.kind == "aws_lambda_function");
        let names = left.map(|object| object.arn.rsplit(':').next().unwrap().to_owned());
        let free = names.filter(|name| !self.is_taken(&format!("function {name}"), None));
        let function = rng.choice(Vec::from_iter(free))?;
        if !self.is_ours(2) {
            // It knows nothing of marks, so one that it is told to ignore stays.
            let ignored = "[]";
            return Some(Step::Import(2, Import { function, ignored }));
        }
        let ready = (0..3).filter(|at| self.workspaces[*at].settled().is_some());
        let at = rng.choice(Vec::from_iter(ready))?;
        let ignored = ["[]", "[tags, tags_all]", "all"][rng.usize(..3)];
        Some(Step::Import(at, Import { function, ignored }))
    }

    /// Whether any workspace has imported the name, or one besides `own` wishes for it.
    fn is_taken(&self, name: &str, own: Option<usize>) -> bool {
        self.workspaces.iter().enumerate().any(|(at, workspace)| {
            let wished = workspace.wishes.iter().filter(|_| Some(at) != own);
            let imported = workspace
                .imports
                .iter()
                .map(|it| format!("function {}", it.function));
            wished
                .flat_map(Wish::names)
                .chain(imported)
                .any(|it| it == name)
        })
    }

    fn is_ours(&self, at: usize) -> bool {
        self.workspaces[at].stack.provider() == Provider::Ours
    }
}
