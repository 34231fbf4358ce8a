"""The real front end in Chromium, with the real widget behind it in place of a kernel."""

import json
from queue import SimpleQueue

import pytest

import safekit
from safekit.widgets import frontend

# Like a kernel, it takes one message at a time, in order. Each takes `window.lag` milliseconds,
# and none is taken while `window.busy` is set.
MOUNT = """async ([source, traits]) => {
  const widget = await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})));
  const listeners = {}, changed = {};
  const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
  let line = Promise.resolve();
  window.underWay = 0;
  const receive = (messages) => messages.forEach(({ trait, value, ...answer }) => {
    if (!trait) return listeners["msg:custom"](answer);
    traits[trait] = value;
    listeners[`change:${trait}`]?.();
  });
  const post = (message) => {
    window.underWay++;
    line = line.then(async () => {
      while (window.busy) await sleep(10);
      if (message.json && window.lag) await sleep(window.lag);
      receive(JSON.parse(await window.kernel(JSON.stringify(message))));
      await sleep(0);
      window.underWay--;
    });
  };
  setInterval(() => window.underWay || post({}), 100);
  const model = {
    get: (name) => traits[name],
    set: (name, value) => { traits[name] = changed[name] = value; listeners[`change:${name}`](); },
    save_changes: () => post({ traits: { ...changed } }),
    on: (name, listener) => (listeners[name] = listener),
    send: post,
  };
  widget.default.render({ model, el: document.body });
}"""
FROM_PAGE = ("_state", "_draft")
FROM_KERNEL = ("_setup", "_list", "_tags", "_request")


class Mounted:
    def __init__(self, page, folder, widget):
        self.page, self.widget, self.calls = page, widget, []
        self._outbox, self._file = SimpleQueue(), folder / "page.html"
        widget.send = self._outbox.put
        widget.observe(
            lambda change: self._outbox.put({"trait": change.name, "value": change.new}),
            [name for name in FROM_KERNEL if widget.has_trait(name)],
        )
        # JupyterLab leaves an output about this wide on a screen of 1366 x 768.
        body = "<body style='width: 960px; margin: 0'></body>"
        self._file.write_text(f"<meta charset=utf-8><style>{frontend.styles()}</style>{body}")

    def reload(self):
        names = filter(self.widget.has_trait, (*FROM_PAGE, *FROM_KERNEL))
        self.page.goto(self._file.as_uri())
        traits = {name: getattr(self.widget, name) for name in names}
        self.page.evaluate(MOUNT, [self.widget._esm, traits])
        self.page.locator(".sk-root").focus()

    def receive(self, text):
        message = json.loads(text)
        for name, value in message.get("traits", {}).items():
            setattr(self.widget, name, value)
        if "json" in message:
            self.calls.append(json.loads(message["json"]))
            self.widget._on_call(self.widget, message, [])
        return json.dumps([self._outbox.get() for _ in range(self._outbox.qsize())])

    def kernel(self, *, busy=False, lag=0):
        self.page.evaluate("(how) => { Object.assign(window, how) }", {"busy": busy, "lag": lag})

    def settle(self):
        """Waits for all but the calls that have a thread of their own."""
        self.page.wait_for_function("window.underWay === 0")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


@pytest.fixture
def mount(page, tmp_path):
    """A second widget takes the first one's place, as after a restart of the kernel."""
    page.set_viewport_size({"width": 1366, "height": 768})
    current = []
    page.expose_function("kernel", lambda text: current[-1].receive(text))

    def mounted(widget):
        page.goto("about:blank")
        current.append(Mounted(page, tmp_path, widget))
        current[-1].reload()
        return current[-1]

    return mounted


@pytest.fixture
def show(mount):
    return lambda *runs, **options: mount(safekit.explore(*runs, author="Ada", **options))


@pytest.fixture
def no_frames(monkeypatch):
    """Redrawing is most of what an episode costs."""
    monkeypatch.setattr("safekit.widgets.story.picture", lambda *args: None)
