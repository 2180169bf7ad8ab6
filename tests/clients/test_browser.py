"""A real browser opens sites at NAME.localhost.

It is the `chromium` on PATH, or the program that AWSEDGE_BROWSER names.
"""

import os
import shutil

import pytest
from buckets import PUBLIC, Bucket, website_origin
from cloudfront import CERTIFICATE, DEPLOY, Site, counted, functions, publish
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    # Should a redirect leave the simulator, it goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1",
]
HOME = '<link rel="stylesheet" href="/app.css"><h1>home</h1><a href="/docs">docs</a>'
TO_APEX = """function handler(event) {
  var request = event.request;
  if (request.headers.host.value !== 'www.example.com') return request;
  return {statusCode: 301, headers: {location: {value: 'https://example.com' + request.uri}}};
}"""
# Each would change the simulator, if it got through.
CALLS = """async (bases) => {
  const signed = {Authorization: 'AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/s3/aws4_request'};
  for (const base of bases) {
    for (const [path, request] of [
      ['/_sim/advance?seconds=1000', {method: 'POST', mode: 'no-cors', referrerPolicy: 'no-referrer'}],
      ['/made-by-a-page', {method: 'PUT', headers: signed}],
    ]) await fetch(base + path, request).catch(() => {});
  }
  const read = (base) => fetch(base + '/_sim/state', {referrerPolicy: 'no-referrer'}).then((it) => it.text(), () => '');
  return (await Promise.all(bases.map(read))).join();
}"""


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("AWSEDGE_BROWSER") or shutil.which("chromium")
    assert program, "install chromium, or set AWSEDGE_BROWSER to a browser like it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


@pytest.fixture
def site(sim, cf):
    bucket = Bucket(sim, "docs/index.html")
    bucket.put("index.html", HOME)
    bucket.put("app.css", "h1 { color: rgb(1, 2, 3) }", ContentType="text/css")
    bucket.allow(PUBLIC)
    bucket.host(IndexDocument={"Suffix": "index.html"})
    behavior = functions(viewer_request=publish(cf, TO_APEX))
    made = Site(
        sim,
        behavior | {"ViewerProtocolPolicy": "redirect-to-https"},
        Origins=website_origin(),
        Aliases=counted("example.com", "*.example.com"),
        ViewerCertificate=CERTIFICATE,
    )
    bucket.put("own", WebsiteRedirectLocation=f"https://{made.host}/docs/?a=b")
    bucket.put("away", WebsiteRedirectLocation="https://example.org/")
    return made


def local(sim, name):
    return sim.url.replace("127.0.0.1", f"{name.lower()}.localhost")


def test_a_site_opens_by_id_or_alias_and_its_redirects_stay_local(sim, site, page):
    for name in [site.id, "example.com", "shop.example.com"]:
        page.goto(local(sim, name))
        color = page.locator("h1").evaluate("it => getComputedStyle(it).color")
        assert color == "rgb(1, 2, 3)"
    page.click("a")
    page.wait_for_url(local(sim, "shop.example.com") + "/docs/")
    assert page.inner_text("body") == "docs/index.html"
    page.goto(local(sim, "www.example.com") + "/docs/")
    assert page.url == local(sim, "example.com") + "/docs/"
    page.goto(local(sim, "example.com") + "/own")
    assert page.url == local(sim, site.id) + "/docs/?a=b"
    away = sim.view("example.com.localhost", "/away")
    assert away.headers["location"] == "https://example.org/"


def test_a_page_never_reaches_the_api_or_the_controls(sim, site, page):
    def assert_powerless():
        before = sim.control("GET", "clock"), sim.control("GET", "state")
        bases = ["", sim.url, local(sim, "site")]
        assert "s3_bucket" not in page.evaluate(CALLS, bases)
        assert (sim.control("GET", "clock"), sim.control("GET", "state")) == before

    page.goto(local(sim, "example.com"))
    assert_powerless()
    site.update(Aliases=counted())
    sim.advance(DEPLOY)
    assert_powerless()
    assert "No distribution has the id or alias" in page.reload().text()
    page.goto(f"{sim.url}/site/index.html")
    assert page.inner_text("h1") == "home"
    assert_powerless()


def test_a_bucket_that_is_named_for_its_site_still_takes_signed_calls(sim, site):
    sim.client("s3").create_bucket(Bucket="example.com")
    signed = "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/s3/aws4_request"
    host = "example.com.localhost"
    assert b"<Name>example.com<" in sim.view(host, Authorization=signed).body
    assert sim.view(host).body.decode() == HOME
