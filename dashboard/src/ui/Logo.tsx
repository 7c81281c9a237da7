export function Logo() {
  return (
    <svg className="logo" viewBox="0 0 32 32" role="img" aria-label="Cubby">
      <rect width="32" height="32" rx="8" fill="#4f46e5" />
      <path
        d="M23 9H11a2 2 0 0 0-2 2v10a2 2 0 0 0 2 2h12"
        fill="none"
        stroke="#fff"
        strokeWidth="3"
        strokeLinecap="round"
      />
      <rect x="16" y="13.5" width="5" height="5" rx="1.5" fill="#fff" />
    </svg>
  );
}
