// What follows the `#`, as in `#/teach?model=signs@2`, so that a reload finds its place again.

const current = () => new URL(`${location.origin}/${location.hash.slice(2)}`);

const noted = new Map();

export const address = {
  /** Leads back to a page as it was left. */
  of: (page) => noted.get(page) ?? `#/${page}`,

  get page() {
    return current().pathname.slice(1);
  },

  get(name) {
    return current().searchParams.get(name);
  },

  /** Notes a value, or forgets a missing one, and stays on the page. */
  set(name, value) {
    const url = current();
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
    history.replaceState(null, "", `#${url.pathname}${url.search}`);
    noted.set(address.page, location.hash);
  },
};
