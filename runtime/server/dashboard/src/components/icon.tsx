const ring = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

export const iconPaths = {
  saga: "M4 4h7v6H4zM13 14h7v6h-7zM7.5 10v5a2 2 0 0 0 2 2H13",
  choreography:
    "M6 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM18 3.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM18 15.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8.3 11l7.4-4M8.3 13l7.4 4",
  workflows: "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 13.5H20V20h-6.5z",
  runs: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  alert: "M12 4 2.8 19.5h18.4zM12 10v4M12 17h.01",
  letter: "M3.5 5.5h17v13h-17zM4 7l8 6.5L20 7",
  metrics: "M3 12h4l3-7.5 4 15 3-7.5h4",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  clock: `${ring}M12 7.5V12l3 2`,
  check: `${ring}M8 12.5l2.8 2.8L16 9.5`,
  info: `${ring}M12 11v5M12 8h.01`,
  theme: `${ring}M12 3v18M12 8h7.5M12 12h9M12 16h7.5`,
  lock: "M5.5 11h13v9h-13zM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
  keyboard: "M3 6.5h18v11H3zM7 10.5h.01M12 10.5h.01M17 10.5h.01M8 14h8",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  link: "M10 14l4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  send: "M20.5 3.5 3.5 10l7 3.5 3.5 7zM10.5 13.5l10-10",
  retry: "M4.5 12a7.5 7.5 0 1 0 2.5-5.6L4.5 9M4.5 4.5V9H9",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  expand: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  close: "M6 6l12 12M18 6 6 18",
  logo: "M15.5 5.5 8.5 10.5l7 3-7 5",
};

export type IconName = keyof typeof iconPaths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={iconPaths[name]} />
    </svg>
  );
}
