//! Takes a step, and checks what it did to the rest of the account.

use std::collections::{BTreeMap, BTreeSet};

use awsedge_rig::{Cloud, Provider, Simulator, Stack, differences, watching};
use serde_json::Value;

use super::draw::Step;
use super::wish::{Edge, Import, Wish};
use crate::configs::{DOMAIN, FUNCTION};
use crate::truth::audit::{self, Object};
use crate::truth::recovery::{await_held_call, recover, start_doomed};

/// On this clock a distribution deploys in a tenth of a second.
const SPEED: u32 = 2400;
const APPLY: [&str; 2] = ["apply", "-auto-approve"];
const STATE: &str = "terraform.tfstate";

pub struct Account {
    pub cloud: Cloud,
    pub workspaces: [Workspace; 3],
    /// The functions that a distribution of another workspace has used.
    lent: BTreeSet<String>,
}

pub struct Workspace {
    pub stack: Stack,
    /// What state and the distribution may hold parts of. A whole apply leaves one.
    pub wishes: Vec<Wish>,
    pub imports: Vec<Import>,
    /// State before the last destroy, for as long as no other workspace has had a say in its objects.
    pub backup: Option<(String, Vec<Wish>)>,
    /// Its state names objects that are marked or gone.
    is_restored: bool,
}

impl Workspace {
    pub fn settled(&self) -> Option<&Wish> {
        let is_settled = self.wishes.len() == 1 && !self.is_restored;
        self.wishes.first().filter(|_| is_settled)
    }

    fn domain(&self) -> Option<String> {
        let has_site = !self.wishes.is_empty() && !self.is_restored;
        has_site.then(|| self.stack.attribute(DOMAIN))
    }

    fn settle_on(&mut self, wish: &Wish) {
        (self.wishes, self.backup, self.is_restored) = (vec![wish.clone()], None, false);
    }
}

impl Account {
    pub fn new(seed: u64, third: Provider) -> Self {
        let simulator = Simulator {
            speed: SPEED,
            args: vec!["--seed".into(), seed.to_string()],
            ..Simulator::default()
        };
        let cloud = simulator.start();
        let workspace = |provider| Workspace {
            stack: cloud.stack_with(provider),
            wishes: Vec::new(),
            imports: Vec::new(),
            backup: None,
            is_restored: false,
        };
        Self {
            workspaces: [Provider::Ours, Provider::Ours, third].map(workspace),
            cloud,
            lent: BTreeSet::new(),
        }
    }

    pub fn take(&mut self, step: &Step) {
        let (cloud, actor) = (self.cloud.clone(), step.workspace());
        let before = audit::objects(&cloud);
        let theirs = self.managed_by_others(step, &before);
        let own = actor.map(|at| audit::claims(&self.workspaces[at].stack));
        let mut domains = self.workspaces.each_ref().map(Workspace::domain);
        if let Step::Destroy(at) = step {
            domains[*at] = None;
        }
        let view = |domain: &Option<String>| {
            let reply = cloud.view(domain.as_ref()?);
            Some((reply.status, reply.header("x-mark").to_owned()))
        };
        let views = watching(|| domains.each_ref().map(view), || self.perform(step));

        for (at, first) in views[0].iter().enumerate() {
            for seen in views.iter().map(|all| &all[at]) {
                let is_served = seen.as_ref().is_none_or(|(status, _)| *status == 200);
                assert!(
                    is_served && (seen == first || Some(at) == actor),
                    "during {step:?} a viewer of workspace {at} got {seen:?}, after {first:?}"
                );
            }
        }
        let now = cloud.objects();
        for (arn, was) in theirs {
            let changes = differences(&was, &now.get(&arn).map_or(Value::Null, settings));
            assert_eq!(
                changes, [""; 0],
                "{step:?} changed {arn}, which another manages"
            );
        }
        for gone in before.iter().filter(|it| !now.contains_key(&it.arn)) {
            // A version goes with its function.
            let function = |it: &&Object| gone.arn.rsplit_once(':').unwrap().0 == it.arn;
            let whole = before.iter().find(function).unwrap_or(gone);
            let is_own = own.iter().flatten().any(|claim| claim.is(whole));
            assert!(whole.marked || is_own, "{step:?} deleted {gone:?}");
        }
        self.assert_state_matches(step);
    }

    /// Destroys everything, and requires an empty account.
    pub fn close(mut self) {
        self.workspaces[2].stack.switch_to(Provider::Ours);
        for at in 0..3 {
            if !self.workspaces[at].wishes.is_empty() {
                self.take(&Step::Destroy(at));
            }
        }
        self.cloud.drain_replicas();
        self.cloud.sweep();
        self.cloud.assert_empty();
    }

    fn perform(&mut self, step: &Step) {
        match step {
            Step::Apply(at, wish) => {
                self.workspaces[*at].stack.apply(&wish.config());
                self.workspaces[*at].settle_on(wish);
            }
            Step::Target(at, wish) => {
                let Workspace { stack, wishes, .. } = &mut self.workspaces[*at];
                stack.try_apply(&wish.config(), &["-target", FUNCTION]).ok();
                wishes.push(wish.clone());
            }
            Step::Kill(at, wish, nth) => {
                let stack = &self.workspaces[*at].stack;
                stack.write("main.tf", wish.config());
                self.cloud.clear_calls();
                self.cloud
                    .inject(&format!("kind=slow&seconds=3600&write=true&nth={nth}"));
                let mut running = start_doomed(stack, &APPLY);
                await_held_call(stack, &mut running);
                running.kill().finish();
                self.cloud.clear_faults();
                recover(stack, &APPLY).ok();
                self.workspaces[*at].settle_on(wish);
            }
            Step::Destroy(at) => {
                let it = &mut self.workspaces[*at];
                let backup = (it.stack.read(STATE), std::mem::take(&mut it.wishes));
                it.stack.destroy();
                it.backup = Some(backup).filter(|_| it.imports.is_empty());
                it.is_restored = false;
                for import in it.imports.drain(..) {
                    it.stack.remove(&format!("{}.tf", import.function));
                }
            }
            Step::Restore(at) => {
                let it = &mut self.workspaces[*at];
                let (state, wishes) = it.backup.take().unwrap();
                it.stack.write(STATE, state);
                (it.wishes, it.is_restored) = (wishes, true);
            }
            Step::Import(at, import) => {
                let it = &mut self.workspaces[*at];
                it.stack
                    .write(&format!("{}.tf", import.function), import.config());
                it.stack.apply_again();
                it.imports.push(import.clone());
            }
            Step::Sweep => drop(self.cloud.sweep()),
            Step::Drain => self.cloud.drain_replicas(),
        }
        self.drop_shared_backups();
    }

    /// An old state is no claim on what another workspace has since taken, or let go of: nothing in AWS shows it.
    fn drop_shared_backups(&mut self) {
        let mut shared = BTreeSet::new();
        for workspace in &self.workspaces {
            let imported = workspace.imports.iter();
            shared.extend(imported.map(|it| format!("function {}", it.function)));
            for wish in &workspace.wishes {
                shared.extend(wish.names());
                if let Edge::Borrowed(arn) = &wish.edge {
                    let name = arn.rsplit(':').nth(1).unwrap();
                    self.lent.insert(format!("function {name}"));
                }
            }
        }
        shared.extend(self.lent.iter().cloned());
        for workspace in &mut self.workspaces {
            workspace.backup.take_if(|(_, wishes)| {
                let mut names = wishes.iter().flat_map(Wish::names);
                names.any(|name| shared.contains(&name))
            });
        }
    }

    /// The settings of each, by ARN. A person who runs a sweep asks for every marked object to go.
    fn managed_by_others(&self, step: &Step, objects: &[Object]) -> BTreeMap<String, Value> {
        let others = (0..3).filter(|at| Some(*at) != step.workspace());
        let claims = others.flat_map(|at| audit::claims(&self.workspaces[at].stack));
        let claims = Vec::from_iter(claims);
        let all = self.cloud.objects();
        (objects.iter())
            .filter(|object| claims.iter().any(|claim| claim.is(object)))
            .filter(|object| !(object.marked && matches!(step, Step::Sweep)))
            .map(|object| (object.arn.clone(), settings(&all[&object.arn])))
            .collect()
    }

    fn assert_state_matches(&self, step: &Step) {
        let objects = audit::objects(&self.cloud);
        let current = self.workspaces.iter().filter(|it| !it.is_restored);
        let claims = Vec::from_iter(current.flat_map(|it| audit::claims(&it.stack)));
        for object in (objects.iter()).filter(|it| it.kind != "aws_lambda_function_version") {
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
        // Nothing of the others has changed, so their plans are as empty as they were.
        let Some(workspace) = step.workspace().map(|at| &self.workspaces[at]) else {
            return;
        };
        if let Some(wish) = workspace.settled() {
            if workspace.stack.provider() == Provider::Ours {
                workspace.stack.assert_no_changes();
            }
            if let Some(mark) = wish.mark() {
                let reply = self.cloud.view(&workspace.stack.attribute(DOMAIN));
                assert_eq!(reply.header("x-mark"), mark, "after {step:?}");
            }
        }
    }
}

/// An object without what AWS changes by itself.
fn settings(object: &Value) -> Value {
    let mut object = object.clone();
    for name in ["RevisionId", "RoleLastUsed"] {
        object.as_object_mut().unwrap().remove(name);
    }
    object
}
