"""Human evaluation: pages for raters and caption writers, and what their answers come to."""
