// Swagger UI, started from a file since the site allows no inline script.
const routes = document.getElementById("routes");

const dark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followScheme);
followScheme();

// The page has its own heading, and its requests go out under the reader's session.
const nothing = () => null;
const plain = () => ({ components: { InfoContainer: nothing, AuthorizeBtnContainer: nothing, authorizeOperationBtn: nothing } });

window.SwaggerUIBundle({
  domNode: routes,
  url: routes.dataset.schema,
  plugins: [plain],
  validatorUrl: null,
  deepLinking: true,
  syntaxHighlight: false,
  defaultModelsExpandDepth: -1,
  requestInterceptor(request) {
    if (!["GET", undefined].includes(request.method)) request.headers["X-CSRFToken"] = routes.dataset.csrf;
    return request;
  },
});
