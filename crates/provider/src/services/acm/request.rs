//! Requesting a certificate once, whatever is lost or killed.
//!
//! For an hour ACM answers a repeated token with the same certificate. A create keeps its token in a locked note
//! until it ends, so an unlocked one is that of a create that died.

use std::fs::File;

use aws_sdk_acm::operation::request_certificate::builders::RequestCertificateFluentBuilder;
use engine::deferred::Deferrable;
use engine::mark::fingerprint;
use engine::names;
use engine::run::Topic;
use serde::{Deserialize, Serialize};

use super::{Certificate, remote};
use crate::services::prelude::*;

const UNDER_WAY: Topic<Entry> = Topic::of_folder("certificate-requests");

#[derive(Serialize, Deserialize)]
struct Entry {
    /// A digest of the account, the region and the request.
    settings: String,
    token: String,
}

/// A request whose certificate is not yet in state.
pub struct Request {
    entry: Entry,
    lock: Option<File>,
}

impl Request {
    /// Gives the certificate's ARN too.
    pub async fn send(
        request: RequestCertificateFluentBuilder,
        cx: &Context,
    ) -> Result<(Self, String)> {
        let notes = &cx.session.run.notes;
        let settings = (&cx.session.account, cx.region(), request.as_input());
        let settings = fingerprint(&format!("{settings:?}"));
        for entry in notes.all(&UNDER_WAY) {
            let lock = (entry.settings == settings).then(|| notes.lock(&UNDER_WAY, &entry));
            let Some(lock) = lock.flatten() else { continue };
            let (earlier, arn) = Self {
                entry,
                lock: Some(lock),
            }
            .post(&request, cx)
            .await?;
            // Since then a person may have deleted it, or imported it.
            let is_there = remote::describe(&arn, cx).await.is_ok();
            if is_there && !cx.session.run.manages(Certificate::TYPE_NAME, &arn).await {
                return Ok((earlier, arn));
            }
            earlier.end(cx);
        }
        let entry = Entry {
            settings,
            token: names::unique("tf"),
        };
        let lock = notes.add_locked(&UNDER_WAY, &entry);
        Self { entry, lock }.post(&request, cx).await
    }

    pub fn end(self, cx: &Context) {
        cx.session.run.notes.remove(&UNDER_WAY, &self.entry);
        drop(self.lock);
    }

    /// After a failure the note stays only if ACM may have made a certificate.
    async fn post(
        self,
        request: &RequestCertificateFluentBuilder,
        cx: &Context,
    ) -> Result<(Self, String)> {
        let request = request.clone().idempotency_token(&self.entry.token);
        match cx.call(|| request.clone().send()).await {
            Ok(reply) => {
                let arn = reply.certificate_arn;
                Ok((
                    self,
                    arn.ok_or_else(|| Error::incomplete("the certificate's ARN"))?,
                ))
            }
            Err(error) => {
                if !error.is_transient() && !error.is_stop() {
                    self.end(cx);
                }
                Err(error)
            }
        }
    }
}
