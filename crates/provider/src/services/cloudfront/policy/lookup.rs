//! The data sources of the three kinds of policy.

use super::{CachePolicy, OriginRequestPolicy, ResponseHeadersPolicy};
use crate::services::cloudfront::versioned::{Versioned, find};
use crate::services::prelude::*;

macro_rules! lookup {
    ($(#[$doc:meta])* $lookup:ident: $policy:ident) => {
        $(#[$doc])*
        #[derive(Block, Default, Clone, Debug, PartialEq)]
        pub struct $lookup {
            /// The policy's id.
            #[tf(optional, computed, conflicts(name))]
            id: String,
            /// The policy's name. Those of AWS's own policies mostly start with `Managed-`.
            #[tf(optional, computed)]
            name: String,
            #[tf(flatten, computed, except(id, name))]
            policy: $policy,
        }

        impl DataSource for $lookup {
            const SPEC: Spec = Spec::legacy($policy::SPEC.name);

            fn check(config: &View<Self>, report: &Report) {
                if config.get(Self::ID).is_unset() && config.get(Self::NAME).is_unset() {
                    report.add(config.error("No policy is named", "Set id or name."));
                }
            }

            async fn read(&mut self, cx: &Context) -> Result {
                self.policy = find(&self.id, &self.name, cx).await?;
                self.id.clone_from(&self.policy.stamp.id);
                self.name.clone_from(&self.policy.name);
                Ok(())
            }
        }
    };
}

lookup! {
    /// A cache policy, yours or AWS's, by id or by name.
    CachePolicyLookup: CachePolicy
}

lookup! {
    /// An origin request policy, yours or AWS's, by id or by name.
    OriginRequestPolicyLookup: OriginRequestPolicy
}

lookup! {
    /// A response headers policy, yours or AWS's, by id or by name.
    ResponseHeadersPolicyLookup: ResponseHeadersPolicy
}
