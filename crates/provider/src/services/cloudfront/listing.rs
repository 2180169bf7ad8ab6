//! CloudFront's lists, which all page alike but share no type.

/// Every item of a list request: `list_all!(cx, request, reply.items)` where the reply holds the items
/// and the next marker, or `list_all!(cx, request, reply.list.items)` where a wrapper does.
macro_rules! list_all {
    ($cx:expr, $request:expr, reply.$list:ident.items) => {
        $crate::services::cloudfront::listing::list_all!(@pages $cx, $request, |reply| {
            let page = reply.$list.map(|list| (list.items, list.next_marker));
            page.ok_or_else(|| Error::incomplete("the list"))?
        })
    };
    ($cx:expr, $request:expr, reply.$items:ident) => {
        $crate::services::cloudfront::listing::list_all!(@pages $cx, $request, |reply| (reply.$items, reply.next_marker))
    };
    (@pages $cx:expr, $request:expr, |$reply:ident| $page:expr) => {{
        let (cx, request) = ($cx, &$request);
        let page = |marker: Option<String>| async move {
            let $reply = cx.call(|| request.clone().set_marker(marker.clone()).send()).await?;
            let (items, next) = $page;
            Ok((items.unwrap_or_default(), next))
        };
        cx.pages(page).await
    }};
}

pub(crate) use list_all;
