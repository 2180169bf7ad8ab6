//! The CloudFront Functions runtimes, on QuickJS.
//!
//! QuickJS accepts more than CloudFront does, so `dialect` refuses syntax first and `prelude.js` removes globals.

mod dialect;
mod host;
mod lexer;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use rquickjs::context::EvalOptions;
use rquickjs::promise::MaybePromise;
use rquickjs::{CatchResultExt, CaughtError, Coerced, Context, Ctx, Function};
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    V1,
    V2,
}

/// A function's code with all that it can see besides its event.
#[derive(Clone, Debug)]
pub struct Program {
    pub code: String,
    pub runtime: Runtime,
    pub store: Option<Store>,
    /// What `Date` says throughout the run, in milliseconds since 1970.
    pub now_ms: f64,
}

/// A key value store as it was when the run began.
#[derive(Clone, Debug, Default)]
pub struct Store {
    pub id: String,
    pub keys: Arc<BTreeMap<String, String>>,
    pub created: String,
    pub updated: String,
}

#[derive(Debug)]
pub struct Run {
    pub result: Result<Returned, String>,
    pub logs: Vec<String>,
    /// The share of the time limit that was used, from 0 to 100.
    pub utilization: u32,
}

#[derive(Debug, Deserialize)]
pub struct Returned {
    /// What the handler returned.
    #[serde(default)]
    pub value: Value,
    /// What it passed to the `cloudfront` module to change the origin.
    #[serde(default)]
    pub origin: Value,
}

impl Program {
    /// Calls the handler, on a thread of its own.
    pub async fn run(self, event: Value) -> Run {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let thread = std::thread::Builder::new().stack_size(4 * STACK_BYTES);
        if let Err(error) = thread.spawn(move || sender.send(self.run_here(&event))) {
            return Run::failed(format!("The function could not start: {error}"));
        }
        match tokio::time::timeout(BUILT_IN_LIMIT, receiver).await {
            Ok(Ok(run)) => run,
            _ => Run::failed(TIMED_OUT.into()),
        }
    }

    /// Why the runtime would refuse this code without running it.
    pub fn syntax_error(&self) -> Option<String> {
        let code = match dialect::accept(&self.code, self.runtime) {
            Ok(code) => code,
            Err(error) => return Some(error),
        };
        let runtime = rquickjs::Runtime::new().ok()?;
        runtime.set_max_stack_size(STACK_BYTES / 4);
        Context::full(&runtime).ok()?.with(|ctx| {
            let declared = rquickjs::Module::declare(ctx.clone(), "function.js", code);
            declared.catch(&ctx).err().map(describe)
        })
    }

    fn run_here(&self, event: &Value) -> Run {
        let logs = Rc::new(RefCell::new(Vec::new()));
        let steps = Rc::new(Cell::new(0));
        let mut result = self.evaluate(event, &logs, &steps);
        if steps.get() > STEP_LIMIT {
            result = Err(TIMED_OUT.into());
        }
        Run {
            result,
            logs: logs.take(),
            utilization: (1 + steps.get() * 100 / STEP_LIMIT).min(100),
        }
    }

    fn evaluate(
        &self,
        event: &Value,
        logs: &Rc<RefCell<Vec<String>>>,
        steps: &Rc<Cell<u32>>,
    ) -> Result<Returned, String> {
        let code = dialect::accept(&self.code, self.runtime)?;
        let runtime = rquickjs::Runtime::new().map_err(|error| error.to_string())?;
        let context = Context::full(&runtime).map_err(|error| error.to_string())?;
        runtime.set_max_stack_size(STACK_BYTES);
        let invoke = context.with(|ctx| {
            let invoke = host::prepare(&ctx, self, logs).catch(&ctx);
            let saved = invoke.map(|invoke| rquickjs::Persistent::save(&ctx, invoke));
            saved.map_err(describe)
        })?;
        let baseline = usize::try_from(runtime.memory_usage().malloc_size).unwrap_or(0);
        runtime.set_memory_limit(baseline + MEMORY_BYTES);
        let steps = Rc::clone(steps);
        runtime.set_interrupt_handler(Some(Box::new(move || {
            steps.set(steps.get() + 1);
            steps.get() > STEP_LIMIT
        })));
        let json = context.with(|ctx| {
            let invoke = invoke.restore(&ctx);
            let json = invoke.and_then(|invoke| call(&ctx, &invoke, code, event));
            json.catch(&ctx).map_err(describe)
        })?;
        serde_json::from_str(&json).map_err(|error| format!("The result is not usable: {error}"))
    }
}

/// Time is counted in QuickJS's steps of 10,000 branches and calls, so that a busy machine fails nothing.
const STEP_LIMIT: u32 = 50;
/// Some built-in methods take no steps however long they run.
const BUILT_IN_LIMIT: Duration = Duration::from_secs(10);
const MEMORY_BYTES: usize = 2 << 20;
const STACK_BYTES: usize = 1 << 20;
const TIMED_OUT: &str = "RangeError: Instruction limit exceeded";
const OUT_OF_MEMORY: &str = "MemoryError: the function used more than 2 MB";

impl Run {
    fn failed(error: String) -> Self {
        Self {
            result: Err(error),
            logs: Vec::new(),
            utilization: 100,
        }
    }
}

fn call<'js>(
    ctx: &Ctx<'js>,
    invoke: &Function<'js>,
    code: String,
    event: &Value,
) -> rquickjs::Result<String> {
    let mut options = EvalOptions::default();
    options.filename = Some("function.js".into());
    ctx.eval_with_options::<(), _>(code, options)?;
    let handler: rquickjs::Value = ctx.eval("handler")?;
    let reply: MaybePromise = invoke.call((handler, event.to_string()))?;
    reply.finish()
}

fn describe(error: CaughtError<'_>) -> String {
    let thrown = match error {
        CaughtError::Exception(exception) => exception.into_value(),
        CaughtError::Value(value) => value,
        CaughtError::Error(rquickjs::Error::WouldBlock) => {
            return "Error: the handler's promise never settled".into();
        }
        CaughtError::Error(error) => return error.to_string(),
    };
    // With no memory left for an error object, QuickJS throws null.
    match thrown.get::<Coerced<String>>() {
        Ok(text) if !thrown.is_null() && text.0 != "InternalError: out of memory" => text.0,
        _ => OUT_OF_MEMORY.into(),
    }
}
