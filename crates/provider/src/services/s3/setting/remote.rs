//! A bucket as its calls address it.

use engine::arn;

use crate::services::prelude::*;

pub const NO_SUCH_BUCKET: &str = "NoSuchBucket";

/// What other partitions and emulators answer to a call that they lack.
const UNSUPPORTED: &[&str] = &[
    "MethodNotAllowed",
    "NotImplemented",
    "UnsupportedArgument",
    "UnsupportedOperation",
    "XNotImplemented",
];

#[derive(Clone)]
pub struct Remote {
    pub name: String,
    /// The account that must own it.
    pub owner: Option<String>,
    pub cx: Context,
}

/// Turns "the bucket has no such setting" into `None`. "No such bucket" stays an error.
pub trait Absent<T> {
    fn unless_absent(self) -> Result<Option<T>>;
}

/// Makes an operation's call on a bucket: `call!(bucket, put_bucket_policy, .policy(text))`.
macro_rules! call {
    ($bucket:expr, $operation:ident $(, $($setters:tt)+)?) => {{
        let request = ($bucket.cx.s3().$operation())
            .bucket(&$bucket.name)
            .set_expected_bucket_owner($bucket.owner.clone())
            $($($setters)+)?;
        $bucket.cx.call(move || request.clone().send()).await
    }};
}

pub(crate) use call;

impl Remote {
    pub fn new(name: &str, cx: &Context) -> Self {
        Self {
            name: name.to_owned(),
            owner: None,
            cx: cx.clone(),
        }
    }

    /// The names of the account's buckets in this region.
    pub async fn all(cx: &Context) -> Result<Vec<String>> {
        let request = &cx.s3().list_buckets().bucket_region(cx.region());
        let page = |token: Option<String>| async move {
            let request = request.clone().set_continuation_token(token);
            let reply = cx.call(|| request.clone().send()).await?;
            Ok((reply.buckets.unwrap_or_default(), reply.continuation_token))
        };
        let buckets = cx.pages(page).await?.into_iter();
        Ok(buckets.filter_map(|bucket| bucket.name).collect())
    }

    /// What the lock that all writes to a bucket take is called.
    pub fn lock_name(name: &str) -> String {
        format!("the bucket {name}")
    }

    pub fn arn(&self) -> String {
        format!(
            "arn:{}:s3:::{}",
            arn::partition(self.cx.region()),
            self.name
        )
    }

    /// Whether the change under way is a create.
    pub fn is_create(&self) -> bool {
        self.cx.changes().is_empty() && !self.cx.is_resuming()
    }

    /// Sees that it exists, and gives its region.
    pub async fn head(&self) -> Result<String> {
        // The reply to a HEAD has no body, so S3 gives no reason.
        let explain = |error: Error| match status(&error) {
            301 | 400 => error.advise("If the bucket is in another region, set region."),
            403 => error.advise(format!(
                "The bucket \"{}\" is another account's, or s3:ListBucket is not allowed on it.",
                self.name
            )),
            _ => error,
        };
        let region = call!(self, head_bucket).map_err(explain)?.bucket_region;
        Ok(region.unwrap_or_else(|| self.cx.region().to_owned()))
    }
}

impl<T> Absent<T> for Result<T> {
    fn unless_absent(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.is(NO_SUCH_BUCKET) => Err(error),
            other => other.found(),
        }
    }
}

pub fn is_unsupported(error: &Error) -> bool {
    UNSUPPORTED.iter().any(|code| error.is(code)) || [405, 501].contains(&status(error))
}

/// 0 unless AWS answered.
pub fn status(error: &Error) -> u16 {
    error.failure().map_or(0, |failure| failure.status)
}
