//! The planner against a small remote system that fills in, reorders and respells what it is sent.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::{Draft, Moment};
use crate::{Attr, Block, Element, Private, Schema, Type, TypeSystem, Value};

#[derive(Block, Default)]
struct Site {
    #[tf(required, replace, spelling = str::to_lowercase, layout = str::to_uppercase)]
    name: String,
    #[tf(optional)]
    comment: String,
    #[tf(optional, default = 3)]
    retries: i32,
    #[tf(optional, computed, reset)]
    tier: Option<String>,
    #[tf(optional)]
    aliases: BTreeSet<String>,
    #[tf(optional, label)]
    tags: BTreeMap<String, String>,
    #[tf(optional, default = true, local)]
    wait: bool,
    #[tf(block)]
    route: Vec<Route>,
    #[tf(block, set)]
    header: Vec<Header>,
    #[tf(block, void_if = Shield::is_off)]
    shield: Option<Shield>,
    #[tf(computed, volatile)]
    etag: String,
}

#[derive(Block, Default)]
#[tf(canonical = Self::override_ttl)]
struct Route {
    #[tf(required, key)]
    path: String,
    #[tf(optional)]
    policy: String,
    #[tf(optional)]
    ttl: i32,
    #[tf(optional, computed, reset)]
    forward: Vec<String>,
}

#[derive(Block, Default)]
struct Header {
    #[tf(required)]
    name: String,
    #[tf(optional)]
    value: String,
}

#[derive(Block, Default)]
struct Shield {
    #[tf(required)]
    enabled: bool,
    #[tf(computed, volatile)]
    node: String,
}

impl Route {
    fn override_ttl(&mut self) {
        if !self.policy.is_empty() {
            self.ttl = 1;
        }
    }
}

impl Shield {
    fn is_off(&self) -> bool {
        !self.enabled
    }
}

/// State, private state, and the remote object.
struct World {
    schema: Schema,
    state: Value,
    private: Private,
    writes: u32,
}

impl World {
    fn new() -> Self {
        Self {
            schema: Schema::new(0, TypeSystem::Legacy, Site::body()),
            state: Value::Null,
            private: Private::default(),
            writes: 0,
        }
    }

    fn config(&self, json: serde_json::Value) -> Value {
        let ty = self.schema.ty();
        Value::from_msgpack(ty, &Value::from_json(ty, &json).unwrap().to_msgpack(ty)).unwrap()
    }

    fn plan(&self, config: &Value) -> (Value, Vec<&'static str>) {
        Draft::new(&self.schema, &self.state, config, &self.private).finish()
    }

    /// Gives the remote object.
    fn apply(&mut self, config: &Value) -> Value {
        let (planned, _) = self.plan(config);
        let mut site = Site::from_value(&self.schema.effective(&planned));
        self.writes += 1;
        if site.etag.is_empty() {
            site.etag = self.writes.to_string();
        }
        site.name.make_ascii_lowercase();
        site.tier.get_or_insert_with(|| "standard".to_owned());
        site.route.iter_mut().for_each(Route::override_ttl);
        site.header.reverse();
        site.shield = site.shield.filter(|shield| shield.enabled);
        site.shield
            .iter_mut()
            .for_each(|shield| shield.node = "n".to_owned());
        let remote = site.to_value();
        self.state = self.schema.settle(Moment::Apply, &planned, &remote);
        assert!(
            self.state.is_known() && self.schema.agrees(&planned, &self.state),
            "{planned:?}\n{:?}",
            self.state
        );
        self.private.configured = self.schema.configured(config);
        remote
    }

    fn assert_no_change(&self, config: &Value, seed: u64) {
        let (planned, replacing) = self.plan(config);
        let ty = self.schema.ty();
        assert!(
            planned.is_known() && replacing.is_empty(),
            "seed {seed}: {planned:?}"
        );
        assert_eq!(sorted(ty, &planned), sorted(ty, &self.state), "seed {seed}");
    }
}

/// As core compares values: a set has no order.
fn sorted(ty: &Type, value: &Value) -> Value {
    match (ty, value) {
        (Type::Object(body), Value::Map(_)) => {
            body.object(|each| sorted(&each.ty, value.get(each.name)))
        }
        (Type::Set(_), Value::List(items)) => {
            Value::List(Vec::from_iter(BTreeSet::from_iter(items.clone())))
        }
        _ => value.clone(),
    }
}

fn any_config(world: &World, rng: &mut Rng) -> Value {
    use serde_json::json;
    let mut pick = |choices: serde_json::Value| {
        choices[rng.usize(..choices.as_array().unwrap().len())].clone()
    };
    let paths = pick(json!([
        [],
        ["/a"],
        ["/a", "/b"],
        ["/b", "/a"],
        ["/c", "/a", "/b"]
    ]));
    let route = |path| json!({"path": path, "policy": pick(json!([null, "", "p"])), "ttl": pick(json!([null, 0, 60])), "forward": pick(json!([null, [], ["x"]]))});
    let routes: Vec<_> = paths.as_array().unwrap().iter().map(route).collect();
    let names = pick(json!([[], ["h"], ["h", "i"]]));
    let header = |name| json!({"name": name, "value": pick(json!([null, "", "v"]))});
    let headers: Vec<_> = names.as_array().unwrap().iter().map(header).collect();
    world.config(json!({
        "name": pick(json!(["site", "SITE"])),
        "comment": pick(json!([null, "", "c"])),
        "retries": pick(json!([null, 0, 3])),
        "tier": pick(json!([null, "gold"])),
        "aliases": pick(json!([null, [], ["b", "a"]])),
        "tags": pick(json!([null, {}, {"k": ""}, {"k": null}])),
        "wait": pick(json!([null, false])),
        "route": routes,
        "header": headers,
        "shield": pick(json!([[], [{"enabled": false}], [{"enabled": true}]])),
    }))
}

/// Makes some of what the configuration sets unknown.
fn blurred(value: &Value, rng: &mut Rng) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::List(items) => Value::List(items.iter().map(|item| blurred(item, rng)).collect()),
        Value::Map(entries) => entries
            .iter()
            .map(|(key, item)| (key, blurred(item, rng)))
            .collect(),
        _ if rng.u8(..6) == 0 => Value::Unknown,
        known => known.clone(),
    }
}

#[test]
fn a_plan_after_an_apply_is_empty_and_a_refresh_changes_nothing() {
    for seed in 0..400 {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
        for _ in 0..4 {
            let config = any_config(&world, &mut rng);
            let remote = world.apply(&config);
            world.assert_no_change(&config, seed);
            assert_eq!(
                world.schema.settle(Moment::Refresh, &world.state, &remote),
                world.state,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn the_final_plan_agrees_with_one_made_while_values_were_unknown() {
    for seed in 0..2000 {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
        let mut config = any_config(&world, &mut rng);
        world.apply(&config);
        if rng.bool() {
            config = any_config(&world, &mut rng);
        }
        let (early, _) = world.plan(&blurred(&config, &mut rng));
        let (last, _) = world.plan(&config);
        assert!(
            world.schema.agrees(&early, &last),
            "seed {seed}\n{early:?}\n{last:?}"
        );
    }
}

#[test]
fn a_block_put_first_inherits_nothing() {
    let mut world = World::new();
    let api = serde_json::json!({"path": "/api", "forward": ["Authorization"]});
    world.apply(&world.config(serde_json::json!({"name": "s", "route": [api]})));
    let remote = world
        .apply(&world.config(serde_json::json!({"name": "s", "route": [{"path": "/img"}, api]})));
    let forwarded: Vec<_> = Site::from_value(&remote)
        .route
        .into_iter()
        .map(|route| route.forward)
        .collect();
    assert_eq!(forwarded, [vec![], vec!["Authorization"]]);
}

#[test]
fn only_what_was_seen_configured_is_reset() {
    let mut world = World::new();
    world.apply(&world.config(serde_json::json!({"name": "s", "tier": "gold"})));
    let without = world.config(serde_json::json!({"name": "s"}));
    assert_eq!(*world.plan(&without).0.get("tier"), Value::Unknown);
    world.private = Private::default();
    world.assert_no_change(&without, 0);
}

#[test]
fn a_change_reaches_only_as_far_as_it_must() {
    let mut world = World::new();
    world.apply(&world.config(serde_json::json!({"name": "s"})));
    for (change, moves_etag, replacing) in [
        (
            serde_json::json!({"name": "S", "wait": false}),
            false,
            &[][..],
        ),
        (
            serde_json::json!({"name": "s", "tags": {"k": "v"}}),
            false,
            &[],
        ),
        (serde_json::json!({"name": "s", "comment": "c"}), true, &[]),
        (serde_json::json!({"name": "t"}), true, &["name"]),
    ] {
        let (planned, replaced) = world.plan(&world.config(change.clone()));
        assert_eq!(
            (planned.get("etag").is_unknown(), &replaced[..]),
            (moves_etag, replacing),
            "{change}"
        );
    }
    let mut unknown = world.config(serde_json::json!({}));
    unknown.set("name", Value::Unknown);
    assert_eq!(world.plan(&unknown).1, ["name"]);
}

#[test]
fn what_is_unset_is_stored_as_a_zero_unless_state_already_has_null() {
    let mut world = World::new();
    let config = serde_json::json!({"name": "s", "route": [{"path": "/"}], "tags": {"k": null}});
    let config = world.config(config);
    let remote = world.apply(&config);
    let imported = world.schema.settle(Moment::Refresh, &Value::Null, &remote);
    for state in [world.state.to_json(), imported.to_json()] {
        assert_eq!(state["name"], "S");
        let route = &state["route"][0];
        let unset = [&state["comment"], &state["aliases"], &state["tags"]];
        let unset = serde_json::json!([unset, route["policy"], route["ttl"]]);
        assert_eq!(unset, serde_json::json!([["", [], {}], "", 0]));
    }

    world.state.set("comment", Value::Null);
    world.state.set("tags", config.get("tags").clone());
    world.assert_no_change(&config, 0);
    let refreshed = world.schema.settle(Moment::Refresh, &world.state, &remote);
    assert_eq!(refreshed, world.state);
}

#[test]
fn a_disagreement_is_named_by_its_place() {
    let world = World::new();
    let site = |comment, ttl| {
        let route = serde_json::json!({"path": "/", "ttl": ttl});
        world.config(serde_json::json!({"name": "s", "comment": comment, "route": [route]}))
    };
    let places = world.schema.disagreements(&site("a", 1), &site("b", 2));
    assert_eq!(places, ["comment", "route.ttl"]);
}

#[test]
fn a_pending_wait_plans_an_update() {
    let mut world = World::new();
    let config = world.config(serde_json::json!({"name": "s"}));
    world.apply(&config);
    world.private.pending = true;
    assert_eq!(*world.plan(&config).0.get("etag"), Value::Unknown);
    assert_eq!(String::decode(world.state.get("etag")), "1");
}
