// The validator is another host.
SwaggerUIBundle({ url: "/openapi.json", dom_id: "#docs", validatorUrl: null });
