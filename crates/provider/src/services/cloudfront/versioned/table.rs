//! CloudFront's calls all go alike, but the SDK gives them no common type.

/// Writes those of [`super::Versioned`]'s calls that follow the usual pattern, in any order:
///
/// - `list: CALL -> ITEMS, |it| HEAD;`
/// - `get: CALL.ID_SETTER -> MEMBER;`
/// - `post: CALL -> MEMBER, |it| .SETTER(VALUE)…;`
/// - `put: CALL.ID_SETTER -> MEMBER, |it| .SETTER(VALUE)…;`
/// - `remove: CALL.ID_SETTER;`
macro_rules! calls {
    () => {};
    (list: $call:ident -> $($items:ident).+, |$it:ident| $head:expr; $($rest:tt)*) => {
        async fn list(cx: &Context) -> Result<Vec<Head>> {
            let listed = list_all!(cx, cx.cloudfront().$call(), reply$(.$items)+)?;
            Ok(listed.iter().filter_map(|$it| Option::<Head>::from($head)).collect())
        }
        calls! { $($rest)* }
    };
    (get: $call:ident.$id:ident -> $member:ident; $($rest:tt)*) => {
        async fn get(id: &str, cx: &Context) -> Result<Version<Self>> {
            let reply = cx.call(|| cx.cloudfront().$call().$id(id).send()).await?;
            Version::new(reply.$member, reply.e_tag)
        }
        calls! { $($rest)* }
    };
    (post: $call:ident -> $member:ident, |$it:ident| $(.$set:ident($value:expr))+; $($rest:tt)*) => {
        fn post(&self, cx: &Context) -> Result<impl Sending<Reply<Self>>> {
            let $it = self;
            let sending = cx.cloudfront().$call()$(.$set($value))+.send();
            Ok(sending.map_ok(|reply| (reply.$member, reply.e_tag)))
        }
        calls! { $($rest)* }
    };
    (put: $call:ident.$id:ident -> $member:ident, |$it:ident| $(.$set:ident($value:expr))+; $($rest:tt)*) => {
        async fn put(&self, current: &Version<Self>, cx: &Context) -> Result<Version<Self>> {
            let $it = self;
            let request = cx.cloudfront().$call().$id(&current.head.id)$(.$set($value))+;
            let reply = cx.call(|| request.clone().if_match(&current.etag).send()).await?;
            current.successor(reply.$member, reply.e_tag)
        }
        calls! { $($rest)* }
    };
    (remove: $call:ident.$id:ident; $($rest:tt)*) => {
        async fn remove(remote: &Remote, cx: &Context) -> Result {
            let request = cx.cloudfront().$call().$id(&remote.id).if_match(&remote.etag);
            cx.call(|| request.clone().send()).await.map(drop)
        }
        calls! { $($rest)* }
    };
}

pub(crate) use calls;
