//! CloudFront.

pub mod anycast_ip_list;
mod configured;
pub mod connection_group;
pub mod continuous_deployment;
mod creation;
mod deployment;
pub mod distribution;
pub mod field_encryption;
pub mod function;
mod invalidation;
mod item_lists;
pub mod key_group;
mod listing;
mod log_delivery;
mod monitoring_subscription;
pub mod origin_access;
pub mod policy;
mod provisioning;
pub mod public_key;
pub mod realtime_log;
pub mod store;
pub mod tags;
mod tenant;
pub mod trust_store;
pub mod vpc_origin;

use crate::registry::Registry;

pub fn register(registry: &mut Registry) {
    registry.listable::<distribution::Distribution>();
    registry.data_source::<distribution::DistributionLookup>();
    registry.resource::<distribution::MultiTenantDistribution>();
    registry.resource::<tenant::Tenant>();
    registry.data_source::<tenant::TenantLookup>();
    registry.resource::<connection_group::ConnectionGroup>();
    registry.data_source::<connection_group::ConnectionGroupLookup>();
    registry.resource::<continuous_deployment::DeploymentPolicy>();
    registry.resource::<monitoring_subscription::MonitoringSubscription>();
    registry.action::<invalidation::CreateInvalidation>();
    registry.resource::<function::Function>();
    registry.resource::<function::ConnectionFunction>();
    registry.resource::<policy::CachePolicy>();
    registry.resource::<policy::OriginRequestPolicy>();
    registry.resource::<policy::ResponseHeadersPolicy>();
    registry.resource::<origin_access::OriginAccessControl>();
    registry.resource::<origin_access::OriginAccessIdentity>();
    registry.resource::<key_group::KeyGroup>();
    registry.resource::<public_key::PublicKey>();
    registry.resource::<field_encryption::EncryptionConfig>();
    registry.resource::<field_encryption::EncryptionProfile>();
    registry.resource::<realtime_log::RealtimeLog>();
    registry.resource::<vpc_origin::VpcOrigin>();
    registry.resource::<anycast_ip_list::AnycastIpList>();
    registry.resource::<trust_store::TrustStore>();
    registry.resource::<store::Key>();
    registry.resource::<store::KeysExclusive>();
    registry.listable::<store::KeyValueStore>();
    registry.data_source::<function::FunctionLookup>();
    registry.data_source::<policy::CachePolicyLookup>();
    registry.data_source::<policy::OriginRequestPolicyLookup>();
    registry.data_source::<policy::ResponseHeadersPolicyLookup>();
    registry.data_source::<origin_access::ControlLookup>();
    registry.data_source::<origin_access::IdentityLookup>();
    registry.data_source::<origin_access::IdentitiesLookup>();
    registry.data_source::<realtime_log::RealtimeLogLookup>();
    registry.data_source::<log_delivery::LogDeliveryUser>();
}
