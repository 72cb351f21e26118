# download
