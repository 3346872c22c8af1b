import { type ClassValue, clsx } from "clsx";
import { twMerge } from "tailwind-merge";

/** Joins class names, letting a later Tailwind class replace an earlier one. */
export const cn = (...classes: ClassValue[]): string => twMerge(clsx(classes));
