const RELEASE = "1";

/** @typedef {{ headers: Record<string, { key: string, value: string }[]> }} EdgeResponse */

/** @param {{ Records: [{ cf: { response: EdgeResponse } }] }} event */
export async function handler(event) {
  const { response } = event.Records[0].cf;
  response.headers["x-release"] = [{ key: "X-Release", value: RELEASE }];
  return response;
}
