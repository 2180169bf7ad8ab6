//! Making a zone. Names may repeat, so only its caller reference tells ours from another's.

use aws_sdk_route53::types as aws;
use engine::names;
use engine::run::Topic;

use super::super::api::until_in_sync;
use super::super::name;
use super::{Zone, all, settings};
use crate::services::prelude::*;

/// The name and caller reference of each create under way. One that is unlocked was killed.
const CREATES: Topic<(String, String)> = Topic::of_folder("zones");

impl Zone {
    pub(super) async fn make(&mut self, cx: &Context) -> Result {
        let notes = &cx.session.run.notes;
        let attempt = (name::stored(&self.name), names::unique("terraform-"));
        name_orphans(&attempt.0, cx).await;
        let _lock = notes.add_locked(&CREATES, &attempt);
        let change = self.post(&attempt.1, cx).await?;
        cx.commit();
        let finished = self.finish(change, cx).await;
        notes.remove(&CREATES, &attempt);
        finished
    }

    /// Gives no change where the reply was lost.
    async fn post(&mut self, reference: &str, cx: &Context) -> Result<Option<aws::ChangeInfo>> {
        let config = aws::HostedZoneConfig::builder().comment(&self.comment);
        let request = (cx.route53().create_hosted_zone())
            .name(&self.name)
            .caller_reference(reference)
            .hosted_zone_config(config.private_zone(!self.vpc.is_empty()).build())
            .set_delegation_set_id(self.delegation_set_id.clone())
            .set_vpc(self.vpc.first().map(|vpc| vpc.shape(cx)));
        let send = || async {
            let reply = request.clone().send().await;
            reply.map(|it| (it.hosted_zone, it.change_info))
        };
        let recover = || async { Ok(made_by(reference, cx).await?.map(|it| (Some(it), None))) };
        let (zone, change) = cx.create(send, recover).await?;
        self.id = name::id(&zone.ok_or_else(|| Error::incomplete("the zone"))?.id);
        self.zone_id = self.id.clone();
        Ok(change)
    }

    async fn finish(&self, change: Option<aws::ChangeInfo>, cx: &Context) -> Result {
        let tags = TagChange::between(&Tags::new(), &self.tags_all);
        settings::retag(&self.id, &tags, cx).await?;
        if change.is_some() {
            until_in_sync(change.as_ref(), cx).await?;
        }
        self.move_vpcs(self.vpc.get(..1).unwrap_or_default(), cx)
            .await?;
        if self.enable_accelerated_recovery == Some(true) {
            settings::set_recovery(&self.id, true, cx).await?;
        }
        Ok(())
    }
}

async fn made_by(reference: &str, cx: &Context) -> Result<Option<aws::HostedZone>> {
    let mut zones = all(cx).await?.into_iter();
    Ok(zones.find(|zone| zone.caller_reference == reference))
}

/// A zone may have been filled or delegated since, so one that a killed create left is named and never adopted.
async fn name_orphans(zone_name: &str, cx: &Context) {
    let notes = &cx.session.run.notes;
    for attempt in notes.all(&CREATES).iter().filter(|it| it.0 == zone_name) {
        let Some(_lock) = notes.lock(&CREATES, attempt) else {
            continue;
        };
        let Ok(made) = cx.optional(made_by(&attempt.1, cx)).await else {
            continue;
        };
        if let Some(id) = made.map(|zone| name::id(&zone.id))
            && !cx.session.run.manages(Zone::SPEC.name, &id).await
        {
            let detail = format!(
                "An apply that was cut short made it, and this apply makes another of its name. To manage it \
                 here, or to destroy it, give it a resource block and run:\n\n  terraform import aws_route53_zone.NAME {id}"
            );
            cx.warn(format!("This state lacks the zone {id}"), detail);
        }
        notes.remove(&CREATES, attempt);
    }
}
