const THEME = 'breakwater-theme';

/** The page follows the system until the button is pressed. */
export function setUpTheme(button) {
  const { style } = document.documentElement;
  style.colorScheme = localStorage.getItem(THEME) ?? '';
  button.addEventListener('click', () => {
    const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
    const next = (style.colorScheme || system) === 'dark' ? 'light' : 'dark';
    if (next === system) localStorage.removeItem(THEME);
    else localStorage.setItem(THEME, next);
    style.colorScheme = next === system ? '' : next;
  });
}
