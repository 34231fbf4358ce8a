// The line to the kernel: its traits, its calls, and a cache of its answers.
const KEPT_ANSWERS = 80;
const RETRY_MS = 20000;
const NO_KERNEL = { error: "This page does not hold that. Open the notebook to see it." };

// Traits hold JSON text, because a reply may hold a lone surrogate, which Jupyter cannot send.
export function jsonTrait(model, name, finish = (value) => value) {
  let text, value;
  return () => {
    if (model.get(name) !== text) value = finish(JSON.parse((text = model.get(name))));
    return value;
  };
}

// `known` lists [method, arguments, result] for what came with the page.
export function kernelOf(model, redraw, { known = [], slow = [] } = {}) {
  const live = Boolean(model.send);
  const keyOf = (method, args) => JSON.stringify([method, args]);
  const answers = new Map(known.map(([method, args, result]) => [keyOf(method, args), { method, result }]));
  const waiting = new Map();
  const asking = new Map();
  let wanted = [];

  function onAnswer({ id, json }) {
    waiting.get(id)?.resolve(JSON.parse(json));
    waiting.delete(id);
  }

  // Sent at once, so calls reach the kernel in order even if the page is closed meanwhile.
  // It has no time limit: a busy kernel will get to it. Gives { result } or { error }.
  function call(method, ...args) {
    const id = Math.random().toString(36).slice(2);
    return new Promise((resolve) => {
      waiting.set(id, { method, resolve });
      model.send({ id, json: JSON.stringify({ method, args }) });
    });
  }

  // For views: gives the answer if it is here, and otherwise notes that it is wanted.
  function ask(method, args, rank = 0) {
    const key = keyOf(method, args);
    const answer = answers.get(key);
    if (!live) return answer ?? NO_KERNEL;
    if (!answer || answer.stale) wanted.push({ key, method, args, rank });
    // A Map keeps its order, so the answers that were used last are dropped last.
    if (answers.delete(key)) answers.set(key, answer);
    return answer;
  }

  // After each drawing. With one request at a time, a tag never waits behind a pile of episodes
  // that have been passed already. Each `slow` method has a lane of its own, as it has a thread.
  function fetchWanted() {
    for (const request of wanted.sort((a, b) => a.rank - b.rank)) {
      const lane = slow.includes(request.method) ? request.method : "rest";
      if (asking.has(lane) && Date.now() - asking.get(lane).since < RETRY_MS) continue;
      asking.set(lane, Object.assign(request, { since: Date.now() }));
      call(request.method, ...request.args).then((answer) => {
        if (asking.get(lane) === request) asking.delete(lane);
        answers.set(request.key, { ...answer, method: request.method, stale: request.stale });
        if (answers.size > KEPT_ANSWERS) answers.delete(answers.keys().next().value);
        redraw();
      });
    }
    wanted = [];
  }

  // Those answers stay in view until new ones come. Errors are tried again too.
  function expire(...methods) {
    for (const each of [...answers.values(), ...asking.values()]) {
      if (methods.includes(each.method) || each.error) each.stale = true;
    }
  }

  // The arguments of each call of that method whose answer came with the page.
  const held = (method) => known.filter(([each]) => each === method).map(([, args]) => args);
  const calling = (method) => [...waiting.values()].some((each) => each.method === method);
  model.on("msg:custom", onAnswer);
  return { live, held, call, calling, ask, fetchWanted, expire, close: () => model.off("msg:custom", onAnswer) };
}
