//! Two workspaces share an account, and take random steps: create, rename, remove, destroy, sweep.
//!
//! `AWSEDGE_SEED` is the first seed, and `AWSEDGE_SAMPLE` how many are played.

use std::collections::BTreeSet;

use awsedge_rig::{Cloud, Simulator, Stack, check_each, watching};
use fastrand::Rng;

use super::{audit, setting};
use crate::configs::{
    DOMAIN, EDGE_ASSOCIATION, FUNCTION, HEADERS_ASSOCIATION, NO_CACHING, function, headers_code,
    role, site_with,
};

const STEPS: usize = 14;
/// So few that a name which one workspace gave up is soon taken again, by it or by the other.
const NAMES: [&str; 3] = ["ant", "bee", "cat"];
/// On this clock a distribution deploys in a fifth of a second.
const SPEED: u32 = 1200;

#[test]
fn no_sequence_of_steps_loses_an_object_or_fails_a_viewer() {
    let first = setting("AWSEDGE_SEED", 0);
    let seeds: Vec<u64> = (first..first + setting("AWSEDGE_SAMPLE", 4)).collect();
    check_each(&seeds, |seed| play(*seed));
}

fn play(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let mut account = Account::new(seed);
    for _ in 0..STEPS {
        let step = account.draw_step(&mut rng);
        eprintln!("seed {seed}: {step:?}");
        account.take(&step);
    }
    for workspace in 0..2 {
        account.take(&Step::Destroy(workspace));
    }
    account.cloud.drain_replicas();
    account.cloud.sweep();
    account.cloud.assert_empty();
}

#[derive(Debug)]
enum Step {
    Apply(usize, Wish),
    Destroy(usize),
    Sweep,
    /// Simulated seconds.
    Advance(u64),
}

/// A workspace's configuration: a distribution, and the names of what it uses.
#[derive(Clone, Debug, Default)]
struct Wish {
    edge: Edge,
    cloudfront_function: Option<&'static str>,
    cache_policy: Option<&'static str>,
    zip: &'static str,
    create_before_destroy: bool,
}

#[derive(Clone, Debug, Default)]
enum Edge {
    #[default]
    None,
    Own {
        function: &'static str,
        role: &'static str,
    },
    /// A version of the other workspace's function, by its ARN.
    Borrowed(String),
}

struct Account {
    cloud: Cloud,
    stacks: [Stack; 2],
    applied: [Option<Wish>; 2],
}

impl Account {
    fn new(seed: u64) -> Self {
        let simulator = Simulator {
            speed: SPEED,
            args: vec!["--seed".into(), seed.to_string()],
            ..Simulator::default()
        };
        let cloud = simulator.start();
        Self {
            stacks: [cloud.stack(), cloud.stack()],
            cloud,
            applied: [None, None],
        }
    }

    fn draw_step(&self, rng: &mut Rng) -> Step {
        let workspace = rng.usize(..2);
        match rng.usize(..10) {
            0 | 1 if self.applied[workspace].is_some() => Step::Destroy(workspace),
            2 => Step::Sweep,
            3 => Step::Advance([600, 3 * Simulator::REPLICA_LIFETIME][rng.usize(..2)]),
            _ => Step::Apply(workspace, self.draw_wish(workspace, rng)),
        }
    }

    /// Any wish that takes no name which the other workspace has in its state.
    fn draw_wish(&self, workspace: usize, rng: &mut Rng) -> Wish {
        let other = self.applied[1 - workspace].clone().unwrap_or_default();
        let (their_function, their_role) = match other.edge {
            Edge::Own { function, role } => (Some(function), Some(role)),
            Edge::None | Edge::Borrowed(_) => (None, None),
        };
        let free = |rng: &mut Rng, taken: Option<&str>| {
            let names: Vec<_> = NAMES
                .into_iter()
                .filter(|name| Some(*name) != taken)
                .collect();
            rng.choice(names).unwrap()
        };
        let edge = match rng.usize(..5) {
            0 => Edge::None,
            1 if their_function.is_some() => Edge::Borrowed(
                self.stacks[1 - workspace].attribute(&format!("{FUNCTION}.qualified_arn")),
            ),
            _ => Edge::Own {
                function: free(rng, their_function),
                role: free(rng, their_role),
            },
        };
        Wish {
            edge,
            cloudfront_function: (rng.usize(..3) > 0).then(|| free(rng, other.cloudfront_function)),
            cache_policy: (rng.usize(..3) > 0).then(|| free(rng, other.cache_policy)),
            zip: ["v1.zip", "v2.zip"][rng.usize(..2)],
            create_before_destroy: rng.usize(..4) == 0,
        }
    }

    fn take(&mut self, step: &Step) {
        let before = audit::objects(&self.cloud);
        let planned = match step {
            Step::Apply(workspace, _) | Step::Destroy(workspace) => {
                audit::claims(&self.stacks[*workspace])
            }
            Step::Sweep | Step::Advance(_) => Vec::new(),
        };
        if let Step::Destroy(workspace) = step {
            self.applied[*workspace] = None;
        }
        let domains: Vec<_> = self
            .live()
            .map(|(stack, _)| stack.attribute(DOMAIN))
            .collect();
        let view_all = || {
            domains
                .iter()
                .map(|domain| self.cloud.view(domain))
                .collect::<Vec<_>>()
        };
        let replies = watching(view_all, || match step {
            Step::Apply(workspace, wish) => drop(self.stacks[*workspace].apply(&wish.config())),
            Step::Destroy(workspace) => drop(self.stacks[*workspace].destroy()),
            Step::Sweep => drop(self.cloud.sweep()),
            Step::Advance(seconds) => self.cloud.advance(*seconds),
        });
        if let Step::Apply(workspace, wish) = step {
            self.applied[*workspace] = Some(wish.clone());
        }

        let error = replies.iter().flatten().find(|reply| reply.status != 200);
        assert!(error.is_none(), "during {step:?} a viewer got {error:#?}");

        let after = audit::objects(&self.cloud);
        let left: BTreeSet<_> = after.iter().map(|object| &object.arn).collect();
        for gone in before.iter().filter(|object| !left.contains(&object.arn)) {
            // A version goes with its function.
            let function =
                |object: &&audit::Object| gone.arn.rsplit_once(':').unwrap().0 == object.arn;
            let whole = before.iter().find(function).unwrap_or(gone);
            let in_plan = planned.iter().any(|claim| claim.is(whole));
            assert!(whole.marked || in_plan, "{step:?} deleted {gone:?}");
        }
        self.assert_state_matches(step, &after);
    }

    fn assert_state_matches(&self, step: &Step, objects: &[audit::Object]) {
        let claims: Vec<_> = self.stacks.iter().flat_map(audit::claims).collect();
        let is_version = |object: &&audit::Object| object.kind == "aws_lambda_function_version";
        for object in objects.iter().filter(|object| !is_version(object)) {
            let holders = claims.iter().filter(|claim| claim.is(object)).count();
            let expected = usize::from(!object.marked);
            assert_eq!(
                holders, expected,
                "after {step:?}, states that hold {object:?}"
            );
        }
        for claim in &claims {
            let exists = objects.iter().any(|object| claim.is(object));
            assert!(exists, "after {step:?}, AWS lacks {claim:?}");
        }
        for (stack, wish) in self.live() {
            stack.assert_no_changes();
            if let Some(mark) = wish.mark() {
                let reply = self.cloud.view(&stack.attribute(DOMAIN));
                assert_eq!(reply.header("x-mark"), mark, "after {step:?}");
            }
        }
    }

    fn live(&self) -> impl Iterator<Item = (&Stack, &Wish)> {
        let both = self.stacks.iter().zip(&self.applied);
        both.filter_map(|(stack, wish)| Some((stack, wish.as_ref()?)))
    }
}

impl Wish {
    fn config(&self) -> String {
        let lifecycle = format!(
            "lifecycle {{ create_before_destroy = {} }}",
            self.create_before_destroy
        );
        let (mut config, mut behavior) = match &self.edge {
            Edge::None => Default::default(),
            Edge::Own {
                function: name,
                role: role_name,
            } => (
                role().replace(r#"name = "fn""#, &format!("name = {role_name:?}"))
                    + &function(name, self.zip, &lifecycle),
                EDGE_ASSOCIATION.to_owned(),
            ),
            Edge::Borrowed(arn) => (
                String::new(),
                EDGE_ASSOCIATION.replace(&format!("{FUNCTION}.qualified_arn"), &format!("{arn:?}")),
            ),
        };
        if let Some(name) = self.cloudfront_function {
            let code = headers_code(name);
            config += &format!(
                r#"resource "aws_cloudfront_function" "headers" {{
                     name    = "{name}"
                     runtime = "cloudfront-js-1.0"
                     code    = "{code}"
                     {lifecycle}
                   }}
                "#
            );
            behavior += HEADERS_ASSOCIATION;
        }
        if let Some(name) = self.cache_policy {
            config += &format!(
                r#"resource "aws_cloudfront_cache_policy" "none" {{
                     name        = "{name}"
                     default_ttl = 0
                     max_ttl     = 0
                     parameters_in_cache_key_and_forwarded_to_origin {{
                       cookies_config {{ cookie_behavior = "none" }}
                       headers_config {{ header_behavior = "none" }}
                       query_strings_config {{ query_string_behavior = "none" }}
                     }}
                     {lifecycle}
                   }}
                "#
            );
            behavior += "cache_policy_id = aws_cloudfront_cache_policy.none.id\n";
        } else {
            behavior += NO_CACHING;
        }
        config + &site_with(&behavior, "")
    }

    /// The `x-mark` that a viewer gets, where this workspace alone decides it.
    fn mark(&self) -> Option<&'static str> {
        self.cloudfront_function.or(match self.edge {
            Edge::None => Some(""),
            Edge::Own { .. } if self.zip == "v1.zip" => Some("one"),
            Edge::Own { .. } => Some("two"),
            Edge::Borrowed(_) => None,
        })
    }
}
