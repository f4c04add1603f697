import type { IconName } from "../components/icon";

interface Section {
  name: string;
  href: string;
  icon: IconName;
  /** Pressed after `g`. */
  key: string;
  /** The first segments of its pages' paths. */
  roots: string[];
}

export const sections: Section[] = [
  { name: "Workflows", href: "#/", icon: "workflows", key: "w", roots: ["", "sagas", "choreographies"] },
  { name: "Runs", href: "#/runs", icon: "runs", key: "r", roots: ["runs"] },
  { name: "Attention", href: "#/attention", icon: "alert", key: "a", roots: ["attention"] },
  { name: "Dead letters", href: "#/dead-letters", icon: "letter", key: "d", roots: ["dead-letters"] },
  { name: "Metrics", href: "#/metrics", icon: "metrics", key: "m", roots: ["metrics"] },
];
