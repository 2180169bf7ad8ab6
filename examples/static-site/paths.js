/**
 * A private bucket has no index pages, so `/docs/` must become `/docs/index.html`.
 * @param {{ request: { uri: string } }} event
 */
function handler(event) {
  const request = event.request;
  if (request.uri.endsWith("/")) {
    console.log(`index of ${request.uri}`);
    request.uri += "index.html";
  }
  return request;
}
