const RELEASE = "1";

/** @param {{ response: { headers: Record<string, { value: string }> } }} event */
function handler(event) {
  const headers = event.response.headers;
  headers["strict-transport-security"] = { value: "max-age=31536000" };
  headers["x-release"] = { value: RELEASE };
  return event.response;
}
