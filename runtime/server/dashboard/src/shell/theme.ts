const themeName = "skald.theme";

/** With none chosen, the page follows the system. */
export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(themeName) ?? "";
}

export function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (localStorage.getItem(themeName) ?? system) === "dark" ? "light" : "dark";
  if (wanted === system) localStorage.removeItem(themeName);
  else localStorage.setItem(themeName, wanted);
  applyTheme();
}
