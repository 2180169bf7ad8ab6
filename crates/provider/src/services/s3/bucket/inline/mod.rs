//! The settings that are arguments of `aws_s3_bucket` itself. Each is a [`Part`].

mod access;
mod lifecycle;
mod replication;
mod serving;
mod storage;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};

use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::remote::is_unsupported;
use access::{Acl, Policy};
use lifecycle::Lifecycle;
use replication::Replication;
use serving::{Acceleration, Cors, Logging, Payment, Website};
use storage::{Encryption, ObjectLock, Versioning};

/// Declares them in the order of their writes.
macro_rules! parts {
    ($($name:ident: $part:ty,)*) => {
        #[derive(Block, Default)]
        pub struct Inline {
            $(#[tf(flatten)] $name: $part,)*
        }

        impl Inline {
            /// All at once.
            pub async fn read(&mut self, bucket: &Remote) -> Result {
                try_join_all([$(read(&mut self.$name, bucket)),*]).await.map(drop)
            }

            /// Those that the plan sets or changes.
            pub async fn write(&self, bucket: &Remote) -> Result {
                $(write(&self.$name, bucket).await?;)*
                Ok(())
            }
        }
    };
}

parts! {
    cors: Cors,
    website: Website,
    versioning: Versioning,
    acl: Acl,
    logging: Logging,
    lifecycle: Lifecycle,
    acceleration: Acceleration,
    payment: Payment,
    replication: Replication,
    encryption: Encryption,
    lock: ObjectLock,
    // Last, since it may deny the others.
    policy: Policy,
}

impl Inline {
    pub fn canned_acl(&self) -> Option<&str> {
        self.acl.acl.as_deref()
    }

    pub fn is_locked(&self) -> bool {
        self.lock.is_on()
    }
}

pub fn check(config: &View<Inline>, report: &Report) {
    Website::check(&config.flattened(), report);
}

pub fn plan(plan: &mut Plan<'_, '_, Inline>) {
    Acl::plan(&mut plan.flattened());
    Website::plan(&mut plan.flattened());
}

fn read<'a, P: Part>(part: &'a mut P, bucket: &'a Remote) -> BoxFuture<'a, Result> {
    let read = async move {
        // The resource for this setting may have changed it since the plan, which binds the update.
        if !bucket.cx.changes().is_empty() && !is_changed::<P>(&bucket.cx) {
            return Ok(());
        }
        *part = match bucket.read(part).await {
            Err(error) if is_unsupported(&error) => P::default(),
            held => held?.unwrap_or_default(),
        };
        Ok(())
    };
    read.boxed()
}

fn write<'a, P: Part>(part: &'a P, bucket: &'a Remote) -> BoxFuture<'a, Result> {
    let write = async move {
        let is_due = match bucket.is_create() {
            true => part.to_value() != P::default().to_value(),
            false => is_changed::<P>(&bucket.cx),
        };
        if !is_due {
            return Ok(());
        }
        let attempt = || async {
            let before = bucket.look_first(part).await?;
            match before.as_ref().is_some_and(|it| it.is_met) && bucket.is_create() {
                true => Ok(()),
                false => bucket.write(part, before.as_ref()).await,
            }
        };
        bucket.in_turn(attempt).await?;
        bucket.read_back(part).await.map(drop)
    };
    write.boxed()
}

fn is_changed<P: Part>(cx: &Context) -> bool {
    let body = P::body();
    cx.changes()
        .iter()
        .any(|name| body.attribute(name).is_some())
}
