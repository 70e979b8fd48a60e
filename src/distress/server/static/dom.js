export const $ = (id) => document.getElementById(id);

/** Strings among the children become text nodes, so nothing in a post is ever parsed as markup. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export function announce(text) {
  $("announcer").textContent = text;
}

export function showProblem(text) {
  $("problem").hidden = !text;
  $("problem-text").textContent = text;
  $("column-form").hidden = true;
  if (text) $("problem").scrollIntoView({ block: "nearest" });
}

/** Wraps an action so that its failure is shown on the page. */
export const reported = (action) => async (...values) => {
  try {
    await action(...values);
  } catch (error) {
    showProblem(error.message);
  }
};

export function on(id, type, action) {
  $(id).addEventListener(type, (event) => {
    if (type === "submit") event.preventDefault();
    reported(action)();
  });
}

export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(reported(action), milliseconds);
  };
}
