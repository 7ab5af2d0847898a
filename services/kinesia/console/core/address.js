// What follows the `#`, as in `#/teach?model=signs@2`, so that a reload finds its place again.

const current = () => new URL(`${location.origin}/${location.hash.slice(2)}`);

/** Each page's values that outlast a visit to another page. */
const noted = new Map();

export const address = {
  /** Leads back to a page as it was left. */
  of: (page) => `#/${page}${noted.get(page)?.size ? `?${noted.get(page)}` : ""}`,

  get page() {
    return current().pathname.slice(1);
  },

  get(name) {
    return current().searchParams.get(name);
  },

  /** Notes a value, or forgets a missing one. One that is not `isKept` lasts only for this visit. */
  set(name, value, { isKept = true } = {}) {
    const url = current();
    const kept = noted.get(address.page) ?? new URLSearchParams();
    for (const values of isKept ? [url.searchParams, kept] : [url.searchParams]) {
      if (value) values.set(name, value);
      else values.delete(name);
    }
    history.replaceState(null, "", `#${url.pathname}${url.search}`);
    noted.set(address.page, kept);
  },
};
