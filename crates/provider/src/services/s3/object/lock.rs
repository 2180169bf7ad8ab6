//! Object Lock: legal holds and retention.

use aws_sdk_s3::primitives::DateTime;
use aws_sdk_s3::types as aws;
use jiff::Timestamp;

use super::Object;
use super::place::{Place, request};
use crate::services::prelude::*;

/// S3 goes on showing a hold that was lifted, as `OFF`.
pub fn hold_spelling(status: &str) -> String {
    status.replace("OFF", "")
}

pub fn date_spelling(text: &str) -> String {
    date(Some(text)).map_or_else(|| text.to_owned(), |date| date.secs().to_string())
}

pub fn check_date(text: &str) -> Result<(), String> {
    date(Some(text))
        .map(drop)
        .ok_or_else(|| "must be a time such as 2030-01-31T00:00:00Z".to_owned())
}

pub fn date(text: Option<&str>) -> Option<DateTime> {
    Some(DateTime::from_secs(
        text?.parse::<Timestamp>().ok()?.as_second(),
    ))
}

/// For `force_destroy`.
pub async fn break_and_delete(place: &Place<'_>, version: &str) -> Result {
    let delete = request!(place, delete_object)
        .version_id(version)
        .bypass_governance_retention(true);
    match place.cx.call(|| delete.clone().send()).await {
        Err(error) if error.is_denied() => set_hold(place, Some(version), "OFF").await?,
        outcome => return outcome.map(drop),
    }
    place.cx.call(|| delete.clone().send()).await.map(drop)
}

impl Object {
    pub(super) async fn relock(&self, prior: &Self, cx: &Context) -> Result {
        let place = self.place(cx);
        if cx.changed(Self::OBJECT_LOCK_LEGAL_HOLD_STATUS) {
            set_hold(
                &place,
                None,
                self.object_lock_legal_hold_status
                    .as_deref()
                    .unwrap_or("OFF"),
            )
            .await?;
        }
        if cx.changed(Self::OBJECT_LOCK_MODE) || cx.changed(Self::OBJECT_LOCK_RETAIN_UNTIL_DATE) {
            let [before, after] =
                [prior, self].map(|object| date(object.object_lock_retain_until_date.as_deref()));
            let retention = aws::ObjectLockRetention::builder()
                .set_mode(self.object_lock_mode.to_aws()?)
                .set_retain_until_date(after);
            let request = request!(place, put_object_retention).retention(retention.build());
            let request = request.set_bypass_governance_retention((after < before).then_some(true));
            cx.call(|| request.clone().send()).await?;
        }
        Ok(())
    }
}

async fn set_hold(place: &Place<'_>, version: Option<&str>, status: &str) -> Result {
    let hold = aws::ObjectLockLegalHold::builder()
        .status(status.into())
        .build();
    let request = request!(place, put_object_legal_hold).legal_hold(hold);
    let request = request.set_version_id(version.map(str::to_owned));
    place.cx.call(|| request.clone().send()).await.map(drop)
}
